import { isRefusal, unlessRefused } from "../chat/attempt.ts";
import { ChatgateError } from "../chat/errors.ts";
import type { ChatRequest, RequestInput } from "../chat/request.ts";
import { findConfig, loadConfig, modelNamed } from "../fleet/config/config.ts";
import { readLock } from "../fleet/lock/read.ts";
import { readEntries, type Entry } from "../fleet/requests/read.ts";
import { isJsonObject, type JsonObject } from "../jinja/json.ts";
import type { LoadedModel } from "../model/loaded-model.ts";
import { HUB_PREFIX, openModel, type SourceOptions } from "../model/open.ts";
import { remarksOn } from "./check/model-report.ts";
import { explainPrompt } from "./explain.ts";
import { openConfigured, withServer } from "./member.ts";
import { downloadProgress, type FleetOptions } from "./options.ts";
import type { ExplainedPiece } from "./report.ts";
import { behind, chosenServer, type ServerOptions } from "../servers/serve.ts";
import { SERVER_NAMES, type ServerChoice } from "../servers/names.ts";
import { Renderer } from "../probe/renderer.ts";
import type { Trace } from "../jinja/trace.ts";
import { lostMedia } from "../probe/media.ts";
import { lostFields } from "../probe/lost.ts";
import { fieldName } from "../conversation/paths.ts";
import { mediaCount } from "../conversation/messages.ts";
import { hasOtherNewerPrompt } from "./releases.ts";
import { existsSync } from "node:fs";
import { resolve } from "node:path";

export interface RenderRequestsOptions
  extends FleetOptions, ServerOptions, Pick<SourceOptions, "template" | "tokenizer"> {
  readonly ids?: boolean | undefined;
  /** Adds the prompt's tokens, each with the template line or request field that wrote it. */
  readonly explain?: boolean | undefined;
  readonly now?: Date | undefined;
  /** Is told facts about the source, such as placeholder special tokens, and hints. */
  readonly remark?: ((text: string) => void) | undefined;
}

/** `place` says where the request was written, such as `log.jsonl:7`. */
export type Rendering = { readonly place: string } & (
  | {
      readonly text: string;
      readonly ids?: number[];
      readonly pieces?: ExplainedPiece[];
      /** The fields that never reach the prompt, such as `messages[2].content`, where there are any. */
      readonly lost?: string[];
      /** How many images, videos and sounds have only their placeholders among the ids, where there are any. */
      readonly unexpandedMedia?: number;
      /** No release of transformers was chosen, and the newer one gives another prompt. */
      readonly differsInNewer?: true;
    }
  | {
      readonly error: string;
      /** The template's line and its frame, where the template failed. */
      readonly line?: number;
      readonly frame?: string;
      /** The line of the file was no request at all. */
      readonly unreadable?: true;
    }
);

const SERVER_HINT = `has a "model" key, as a body for a server does, but is rendered as transformers would. For a server's prompt, add --as ${SERVER_NAMES.join("|")}.`;

/**
 * The prompt for each request, in order. `source` is a source or a model of the fleet. `requests` is the path of a
 * JSON, JSON Lines or YAML file, `-` for standard input, or the requests themselves.
 */
export async function* render(
  source: string,
  requests: string | Iterable<RequestInput>,
  options: RenderRequestsOptions = {},
): AsyncGenerator<Rendering> {
  const { model, variables, server } = await openNamed(source, options);
  const { tokenizer: access, templates } = model.files;
  if (templates.length === 0) throw new ChatgateError(`${source} has no chat template; name one with --template FILE`);
  if (options.ids && !access.available) {
    throw new ChatgateError(
      `cannot compute ids for ${source}: ${access.reason}. Name a model folder with --tokenizer.`,
    );
  }
  for (const remark of remarksOn(model)) options.remark?.(remark);
  const renderer = new Renderer(model, variables);
  let hints = server === undefined;
  try {
    for await (const entry of typeof requests === "string" ? readEntries(requests) : entriesOf(requests)) {
      const { place } = entry;
      if (hints && "written" in entry && isJsonObject(entry.written) && entry.written["model"] !== undefined) {
        options.remark?.(`${place} ${SERVER_HINT}`);
        hints = false;
      }
      if ("error" in entry) yield { place, error: entry.error.message, unreadable: true };
      else yield await renderOne(renderer, entry, options);
    }
  } finally {
    await model.tokenizer?.release();
  }
}

function* entriesOf(requests: Iterable<RequestInput>): Generator<Entry> {
  let count = 0;
  for (const request of requests) yield { place: `request ${++count}`, written: request as JsonObject };
}

async function renderOne(
  renderer: Renderer,
  { place, written }: { place: string; written: JsonObject },
  { ids, explain, now = new Date() }: RenderRequestsOptions,
): Promise<Rendering> {
  const { model } = renderer;
  try {
    const request = renderer.deployed(model.checked(written));
    // Tracing counts against the template's limits, so a render may succeed where a trace does not.
    const trace = unlessRefused(() => model.trace(request, { now }));
    const text = trace?.text ?? model.render(request, { now });
    const lost = trace ? lostPaths(renderer, request, trace, now) : [];
    const tokens = ids ? await model.tokensOf(text, request, { now }) : undefined;
    const media = (ids || explain) && model.tokenizer ? mediaCount(request) : 0;
    return {
      place,
      text,
      ...(lost.length > 0 && { lost }),
      ...(tokens && { ids: await model.promptIds(tokens) }),
      ...(media > 0 && { unexpandedMedia: media }),
      ...(hasOtherNewerPrompt(model, request, now) && { differsInNewer: true }),
      ...(explain && { pieces: await explainPrompt(model, request, now) }),
    };
  } catch (error) {
    if (!isRefusal(error)) throw error;
    return { place, error: error.message, ...("frame" in error && { line: error.line, frame: error.frame }) };
  }
}

function lostPaths(renderer: Renderer, request: ChatRequest, trace: Trace, now: Date): string[] {
  const rendering = renderer.renderingOf(request, trace);
  const media = lostMedia(rendering, { text: (without) => renderer.text(without, now) });
  return [...lostFields(rendering), ...media].map((lost) =>
    fieldName("kind" in lost && lost.kind === "call" ? lost.path.slice(0, 4) : lost.path),
  );
}

/** A path wins over a model of the same name. */
async function openNamed(
  source: string,
  options: RenderRequestsOptions,
): Promise<{ model: LoadedModel; variables: JsonObject; server: ServerChoice | undefined }> {
  const { config: file, template, tokenizer, progress } = options;
  const loading = { progress: downloadProgress(progress) };
  const isSource = source.startsWith(HUB_PREFIX) || existsSync(source) || /[\\/]|\.(?:jinja|json|gguf)$/.test(source);
  if (isSource || (file ?? findConfig()) === undefined) {
    const model = await openModel(source, { ...loading, template, tokenizer, transformers: options.transformers });
    const server = chosenServer(options);
    return { model: await behind(model, server), variables: {}, server };
  }
  const config = await loadConfig(file);
  const settings = withServer(modelNamed(config, source), options);
  const overrides = {
    ...(template && { template: resolve(template) }),
    ...(tokenizer && { tokenizer: resolve(tokenizer) }),
  };
  const { lock } = readLock(config.folder, source) ?? {};
  const model = await openConfigured(config, { ...settings, ...overrides }, lock, loading);
  return { model, variables: settings.variables, server: settings.server };
}
