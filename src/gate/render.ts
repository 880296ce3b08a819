import { isRefusal } from "../chat/attempt.ts";
import { ChatgateError } from "../chat/errors.ts";
import { assertRequest, type RequestInput } from "../chat/request.ts";
import { findConfig, loadConfig, modelNamed } from "../fleet/config/config.ts";
import { readLock } from "../fleet/lock/read.ts";
import { readEntries, type Entry } from "../fleet/requests/read.ts";
import type { JsonObject } from "../jinja/json.ts";
import type { LoadedModel } from "../model/loaded-model.ts";
import { HUB_PREFIX, openModel, type SourceOptions } from "../model/open.ts";
import { remarksOn } from "./check/model-report.ts";
import { explainPrompt } from "./explain.ts";
import { openConfigured, withServer } from "./member.ts";
import { downloadProgress, type FleetOptions } from "./options.ts";
import type { ExplainedPiece } from "./report.ts";
import { behind, chosenServer, type ServerOptions } from "../servers/serve.ts";
import { existsSync } from "node:fs";
import { resolve } from "node:path";

export interface RenderRequestsOptions
  extends FleetOptions, ServerOptions, Pick<SourceOptions, "template" | "tokenizer"> {
  readonly ids?: boolean | undefined;
  /** Adds the prompt's tokens, each with the template line or request field that wrote it. */
  readonly explain?: boolean | undefined;
  readonly now?: Date | undefined;
  /** Is told facts about the source, such as placeholder special tokens, before the first request. */
  readonly remark?: ((text: string) => void) | undefined;
}

/** `place` says where the request was written, such as `log.jsonl:7`. */
export type Rendering = { readonly place: string } & (
  | { readonly text: string; readonly ids?: number[]; readonly pieces?: ExplainedPiece[] }
  | {
      readonly error: string;
      /** The template's line and its frame, where the template failed. */
      readonly line?: number;
      readonly frame?: string;
      /** The line of the file was no request at all. */
      readonly unreadable?: true;
    }
);

/**
 * The prompt for each request, in order. `source` is a source or a model of the fleet. `requests` is the path of a
 * JSON, JSON Lines or YAML file, `-` for standard input, or the requests themselves.
 */
export async function* render(
  source: string,
  requests: string | Iterable<RequestInput>,
  options: RenderRequestsOptions = {},
): AsyncGenerator<Rendering> {
  const { model, variables } = await openNamed(source, options);
  const { tokenizer: access, templates } = model.files;
  if (templates.length === 0) throw new ChatgateError(`${source} has no chat template; name one with --template FILE`);
  if (options.ids && !access.available) {
    throw new ChatgateError(
      `cannot compute ids for ${source}: ${access.reason}. Name a model folder with --tokenizer.`,
    );
  }
  for (const remark of remarksOn(model)) options.remark?.(remark);
  try {
    for await (const entry of typeof requests === "string" ? readEntries(requests) : entriesOf(requests)) {
      const { place } = entry;
      if ("error" in entry) yield { place, error: entry.error.message, unreadable: true };
      else yield await renderOne(model, entry, variables, options);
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
  model: LoadedModel,
  { place, written }: { place: string; written: JsonObject },
  variables: JsonObject,
  { ids, explain, now = new Date() }: RenderRequestsOptions,
): Promise<Rendering> {
  try {
    assertRequest(written);
    const request = model.deployed(written, variables);
    const text = model.render(request, { now });
    const tokens = ids ? await model.tokenizer?.tokenize(text) : undefined;
    return {
      place,
      text,
      ...(tokens && { ids: await model.promptIds(tokens) }),
      ...(explain && { pieces: await explainPrompt(model, request, now) }),
    };
  } catch (error) {
    if (!isRefusal(error)) throw error;
    return { place, error: error.message, ...("frame" in error && { line: error.line, frame: error.frame }) };
  }
}

/** A path wins over a model of the same name. */
async function openNamed(
  source: string,
  options: RenderRequestsOptions,
): Promise<{ model: LoadedModel; variables: JsonObject }> {
  const { config: file, template, tokenizer, progress } = options;
  const loading = { progress: downloadProgress(progress) };
  const isSource = source.startsWith(HUB_PREFIX) || existsSync(source) || /[\\/]|\.(?:jinja|json|gguf)$/.test(source);
  if (isSource || (file ?? findConfig()) === undefined) {
    const model = await openModel(source, { ...loading, template, tokenizer });
    return { model: await behind(model, chosenServer(options)), variables: {} };
  }
  const config = await loadConfig(file);
  const settings = withServer(modelNamed(config, source), options);
  const overrides = {
    ...(template && { template: resolve(template) }),
    ...(tokenizer && { tokenizer: resolve(tokenizer) }),
  };
  const { lock } = readLock(config.folder, source) ?? {};
  const model = await openConfigured(config, { ...settings, ...overrides }, lock, loading);
  return { model, variables: settings.variables };
}
