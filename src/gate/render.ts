import { isRefusal, unlessRefused } from "../chat/attempt.ts";
import { ChatgateError } from "../chat/errors.ts";
import type { ChatRequest, RequestInput } from "../chat/request.ts";
import { entriesAt, readEntries, readingFor, readRow, slipsOf, type Entry } from "../fleet/requests/read.ts";
import { isJsonObject, type JsonObject } from "../jinja/json.ts";
import { remarksOn } from "./check/model-report.ts";
import { explainPrompt, maskedPrompt } from "./explain.ts";
import type { ExplainedPiece } from "./report.ts";
import { SERVER_NAMES } from "../servers/names.ts";
import { Renderer } from "../probe/renderer.ts";
import type { Trace } from "../jinja/trace.ts";
import { lostMedia } from "../probe/media.ts";
import { lostFields } from "../probe/lost.ts";
import { lostScalars, slipsOnModel } from "../probe/misread.ts";
import { fieldName } from "../conversation/paths.ts";
import { mediaCount } from "../conversation/messages.ts";
import { hasOtherNewerPrompt } from "./releases.ts";
import { openNamed, type NamedOptions } from "./open-named.ts";
import { serverOf } from "../servers/served-model.ts";
import { marksReplies, UNMARKED_REPLIES } from "../probe/trained.ts";

export interface RenderRequestsOptions extends NamedOptions {
  /** Where the conversation lies in a row of no known shape, such as `payload.history`. */
  readonly path?: string | undefined;
  readonly ids?: boolean | undefined;
  /** Adds the prompt's tokens, each with the template line or request field that wrote it. */
  readonly explain?: boolean | undefined;
  /** As `explain`, and says of each piece whether a trainer learns from it. */
  readonly mask?: boolean | undefined;
  /** Renders only the request with this number: its line in JSON Lines, or else its place, from 1. */
  readonly row?: number | undefined;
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

/** Slips are made by hand, and looking for them would slow a long log down. */
const READ_FOR_SLIPS = 100;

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
  if (options.mask && ![...renderer.sources.values()].some((each) => marksReplies({ source: each })))
    options.remark?.(UNMARKED_REPLIES);
  let [count, found] = [0, false];
  let hints = server === undefined;
  try {
    for await (const entry of entriesIn(requests, options)) {
      const { place } = entry;
      found = true;
      if (hints && "written" in entry && isJsonObject(entry.written) && entry.written["model"] !== undefined) {
        options.remark?.(`${place} ${SERVER_HINT}`);
        hints = false;
      }
      if ("error" in entry) yield { place, error: entry.error.message, unreadable: true };
      else {
        const written = readingFor(entry, { served: serverOf(model) !== undefined });
        if (options.remark && ++count <= READ_FOR_SLIPS) {
          const request = unlessRefused(() => renderer.deployed(model.checked(written)));
          for (const slip of [...slipsOf(entry), ...(request ? slipsOnModel(request, renderer) : [])])
            options.remark(`${place} may be misread: ${slip}`);
        }
        yield await renderOne(renderer, { place, written }, options);
      }
    }
    if (!found && options.row !== undefined) throw new ChatgateError(`there is no row ${options.row}`);
  } finally {
    await model.tokenizer?.release();
  }
}

function entriesIn(
  requests: string | Iterable<RequestInput>,
  { path, row }: RenderRequestsOptions,
): AsyncIterable<Entry> | Iterable<Entry> {
  if (typeof requests !== "string") return entriesOf(requests, path, row);
  return row === undefined ? readEntries(requests, path) : readRow(requests, row, path);
}

function* entriesOf(requests: Iterable<RequestInput>, path?: string, row?: number): Generator<Entry> {
  let count = 0;
  for (const request of requests) {
    const place = `request ${++count}`;
    if (row !== undefined && row !== count) continue;
    const entries = entriesAt(place, () => request as JsonObject, path);
    // What has no known shape is refused as any other bad request is.
    yield* entries.some((entry) => "error" in entry) ? [{ place, written: request as JsonObject }] : entries;
  }
}

async function renderOne(
  renderer: Renderer,
  { place, written }: { place: string; written: JsonObject },
  { ids, explain, mask, now = new Date() }: RenderRequestsOptions,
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
      ...(mask && { pieces: await maskedPrompt(renderer, request, now) }),
    };
  } catch (error) {
    if (!isRefusal(error)) throw error;
    return { place, error: error.message, ...("frame" in error && { line: error.line, frame: error.frame }) };
  }
}

function lostPaths(renderer: Renderer, request: ChatRequest, trace: Trace, now: Date): string[] {
  const rendering = renderer.renderingOf(request, trace);
  const media = lostMedia(rendering, { text: (without) => renderer.text(without, now) });
  const scalars = lostScalars(request, (other) => renderer.text(other, now)).map((path) => ({ path }));
  return [...lostFields(rendering), ...media, ...scalars].map((lost) =>
    fieldName("kind" in lost && lost.kind === "call" ? lost.path.slice(0, 4) : lost.path),
  );
}
