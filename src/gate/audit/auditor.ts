// Takes a batch of rows from their stored form to their verdicts.
import { valueOf } from "../../chat/attempt.ts";
import { BulkEncoder, sharedLength } from "../../model/tokenizer/bulk-encoder.ts";
import { faultOf, type RowFault } from "../../checks/traffic/rule.ts";
import { Against, type Change } from "./against.ts";
import type { Rendering } from "../../probe/rendering.ts";
import type { ChatRequest } from "../../chat/request.ts";
import { InvalidRow, type StoredRow } from "../../fleet/requests/rows.ts";
import { readShape, type Shape } from "../../conversation/shapes/shapes.ts";
import { Inspector } from "../../checks/traffic/inspector.ts";
import { isJsonObject, type Json, type JsonObject } from "../../jinja/json.ts";
import { sameJson, Threads } from "../../conversation/threads.ts";
import { serverOf } from "../../servers/served-model.ts";
import { listAt } from "../../conversation/fields.ts";
import { ChatgateError, RequestError } from "../../chat/errors.ts";
import { unreadableRow } from "../../checks/traffic/rules/unreadable.ts";
import { endsWithAssistant } from "../../conversation/messages.ts";
import { extendsText, keepsVerdict, sameFault } from "../../checks/traffic/continuation.ts";
import { tooLong } from "../../checks/traffic/rules/too-long.ts";
import { replyCut } from "../../checks/traffic/rules/reply-cut.ts";
import { editOf } from "../../checks/contract/sessions.ts";
import type { Range } from "../../jinja/syntax/ast.ts";
import { setImmediate as nextTurn } from "node:timers/promises";

/** Of the open conversations' prompts, in characters. */
const REMEMBERED = { characters: 40_000_000, perRequest: 3000, perMessage: 400, perTool: 1500 };

const AHEAD = { characters: 24_000_000, perRow: 2000 };

/** One request of a row, filled in as it passes through the steps. */
interface Prompt {
  readonly request: ChatRequest;
  text?: string;
  rendering?: Rendering | undefined;
  earlier?: Prompt | undefined;
  trained?: readonly Range[];
  refusal?: RowFault;
  /** Why it cannot be tokenized. As a case, it would keep its model from being checked. */
  obstacle?: string | undefined;
  faults: readonly RowFault[];
  settled: boolean;
  ids?: Uint32Array | undefined;
  /** It is a request of a log: it asks for a reply. */
  readonly logged: boolean;
}

interface Pending {
  readonly rows: readonly { readonly result: RowResult; readonly prompts: readonly Prompt[] }[];
  readonly printed: readonly Prompt[];
  readonly ids: Promise<Uint32Array[] | undefined>;
  readonly size: number;
  ready: boolean;
}

export interface RowResult {
  readonly stored: StoredRow;
  readonly shape?: Shape | undefined;
  readonly faults: RowFault[];
  /** The first that has a fault, or else the first. */
  request?: ChatRequest | undefined;
  /** Of each request that has a prompt, but of a preference only the longer side. */
  lengths: number[];
  readonly assumed?: string | undefined;
  change?: Change;
  /** For each request of a log: whether it continues another, and why it cannot use all of that one's cache. */
  readonly turns: { readonly continues: boolean; readonly cause?: string; readonly recomputed: number }[];
}

export interface AuditorParts {
  readonly inspector: Inspector;
  readonly encoder: BulkEncoder | undefined;
  /** Ids that the server puts around each prompt. */
  readonly addedIds: number;
  readonly against: Against | undefined;
  readonly variables: JsonObject;
  readonly training: boolean;
  readonly maxTokens: number | undefined;
  readonly path: string | undefined;
}

export class Auditor {
  readonly threads = new Threads<Prompt>(REMEMBERED.characters);
  readonly #parts: AuditorParts;
  readonly #pending: Pending[] = [];

  constructor(parts: AuditorParts) {
    this.#parts = parts;
  }

  /** Gives the batches that are finished. The rules run ahead while another thread tokenizes, but only so far. */
  async push(batch: readonly StoredRow[]): Promise<RowResult[]> {
    const rows: Pending["rows"][number][] = [];
    for (const stored of batch) {
      // Each is judged before the next is read, so that its trace dies young.
      const row = this.#read(stored);
      for (const prompt of row.prompts) if (prompt.text !== undefined) await this.#judge(prompt, prompt.text);
      rows.push(row);
    }
    const printed = rows.flatMap(({ prompts }) => prompts.filter(({ text }) => text !== undefined));
    const texts = printed.map(({ text = "" }) => text);
    const size = texts.reduce((sum, { length }) => sum + length, rows.length * AHEAD.perRow);
    const pending: Pending = {
      rows,
      printed,
      size,
      ready: false,
      ids: Promise.resolve(this.#parts.encoder?.encode(texts)),
    };
    const settle = (): void => void (pending.ready = true);
    pending.ids.then(settle, settle);
    this.#pending.push(pending);
    // Lets the other thread's answers in.
    await nextTurn();
    return this.finish(AHEAD.characters);
  }

  /** Waits for batches until no more than `ahead` characters of them are left. */
  async finish(ahead = 0): Promise<RowResult[]> {
    const results: RowResult[] = [];
    const isDue = (): boolean =>
      this.#pending[0]?.ready || this.#pending.reduce((sum, { size }) => sum + size, 0) > ahead;
    for (let next; isDue() && (next = this.#pending.shift());) {
      const ids = await next.ids;
      // What is remembered must not keep its batch's buffer alive.
      for (const [index, prompt] of next.printed.entries())
        prompt.ids = prompt.logged ? ids?.[index]?.slice() : ids?.[index];
      for (const { result, prompts } of next.rows) {
        for (const prompt of prompts) await this.#conclude(prompt, result);
        results.push(result);
      }
    }
    return results;
  }

  #read(stored: StoredRow): { result: RowResult; prompts: Prompt[] } {
    const { path, inspector } = this.#parts;
    try {
      const { shape, requests, assumed } = readShape(stored.read(), {
        path,
        served: serverOf(inspector.model) !== undefined,
      });
      const result = { stored, shape, assumed, faults: [], lengths: [], turns: [] };
      if (requests.some(({ messages }) => listAt(messages).length === 0))
        return { result: { ...result, faults: inspector.inRequest({ messages: [] }) }, prompts: [] };
      return {
        result,
        prompts: requests.map((request) => this.#asked(request)).map((request) => this.#rendered(request)),
      };
    } catch (error) {
      if (!(error instanceof ChatgateError || error instanceof RequestError)) throw error;
      const message =
        error instanceof InvalidRow ? "the row is not valid JSON" : error.message.replaceAll(/\[\d+\]/g, "[]");
      return {
        result: {
          stored,
          faults: [faultOf(unreadableRow, { message, detail: error.message })],
          lengths: [],
          turns: [],
        },
        prompts: [],
      };
    }
  }

  #asked(written: JsonObject): ChatRequest {
    const { model } = this.#parts.inspector;
    const request = model.deployed(model.checked(written), this.#parts.variables);
    if (serverOf(model) || request.add_generation_prompt != null || request.continue_final_message) return request;
    return { ...request, add_generation_prompt: !endsWithAssistant(request) };
  }

  #rendered(request: ChatRequest): Prompt {
    const { inspector, training, encoder } = this.#parts;
    const logged =
      !training &&
      (!endsWithAssistant(request) || Boolean(request.add_generation_prompt || request.continue_final_message));
    const make = (earlier?: Prompt): { item: Prompt; size: number } => {
      const prompt: Prompt = { request, earlier, logged, faults: [], settled: false };
      prompt.rendering = earlier?.text === undefined ? valueOf(inspector.trace(request)) : undefined;
      const result = prompt.rendering ? { value: prompt.rendering.text } : inspector.text(request);
      const obstacle = (prompt.obstacle = "value" in result ? encoder?.obstacleIn(result.value) : undefined);
      if ("refusal" in result) prompt.refusal = inspector.refusal(request, result.refusal);
      else if (obstacle === undefined) prompt.text = result.value;
      else prompt.refusal = inspector.refusal(request, new RequestError(obstacle));
      if (!logged) return { item: prompt, size: 0 };
      const parts =
        REMEMBERED.perRequest +
        request.messages.length * REMEMBERED.perMessage +
        (request.tools?.length ?? 0) * REMEMBERED.perTool;
      // What the prompt leaves out, such as an image, is remembered too.
      return { item: prompt, size: parts + Math.max(prompt.text?.length ?? 0, textLength(request.messages)) };
    };
    return logged ? this.threads.follow(request, make) : make().item;
  }

  async #judge(prompt: Prompt, text: string): Promise<void> {
    const { inspector, training, maxTokens } = this.#parts;
    const { request, earlier } = prompt;
    const before = earlier?.text === undefined ? undefined : { ...earlier, text: earlier.text };
    if (before && (await keepsVerdict(inspector, before, request, text))) {
      [prompt.faults, prompt.settled] = [before.faults, true];
      return;
    }
    const traced = prompt.rendering ? { value: prompt.rendering } : inspector.trace(request);
    prompt.rendering = undefined;
    if (training && maxTokens !== undefined && "value" in traced) prompt.trained = inspector.trained(traced.value);
    // Tracing counts against the template's limits, and a row that cannot be checked is no pass.
    const faults =
      "value" in traced ? await inspector.inPrompt(traced.value) : [inspector.refusal(request, traced.refusal)];
    prompt.faults = faults;
    prompt.settled = faults.every((fault) => before?.faults.some((each) => sameFault(each, fault)));
  }

  async #conclude(prompt: Prompt, result: RowResult): Promise<void> {
    const { inspector, against, addedIds } = this.#parts;
    const { request, refusal, text, ids, earlier } = prompt;
    const tokens = ids && ids.length + addedIds;
    const faults = [
      ...inspector.inRequest(request),
      ...(refusal ? [refusal] : prompt.faults),
      ...(await this.#overLimit(prompt, tokens)),
    ];
    if (result.faults.length === 0 && (faults.length > 0 || !result.request))
      result.request = prompt.obstacle === undefined ? request : undefined;
    for (const fault of faults) if (!result.faults.some((each) => sameFault(each, fault))) result.faults.push(fault);
    if (tokens !== undefined) result.lengths.push(tokens);
    if (result.shape === "preference" && result.lengths.length > 1) result.lengths = [Math.max(...result.lengths)];
    const printed = prompt.obstacle === undefined ? text : valueOf(inspector.text(request));
    const change = await against?.changeOf(request, printed, ids);
    if (change) result.change ??= change;
    if (prompt.logged) result.turns.push({ continues: earlier !== undefined, ...cacheLoss(earlier, prompt) });
    // A remembered request must not keep its history alive.
    prompt.earlier = undefined;
  }

  async #overLimit({ trained = [], text = "" }: Prompt, tokens = 0): Promise<RowFault[]> {
    const { maxTokens = Infinity, encoder, addedIds } = this.#parts;
    if (tokens <= maxTokens) return [];
    const over = faultOf(tooLong, { message: `the row has more than ${maxTokens} tokens`, detail: `it has ${tokens}` });
    const [first, last] = [trained[0], trained.at(-1)];
    if (!first || !last || !encoder) return [over];
    const cut = await encoder.encode([text.slice(0, first.start), text.slice(0, last.end).trimEnd()]);
    const [start = 0, end = 0] = cut.map((ids) => ids.length + addedIds);
    if (end <= maxTokens) return [over];
    const message = start >= maxTokens ? "the limit cuts off every reply" : "the limit cuts a reply short";
    return [over, faultOf(replyCut, { message })];
  }
}

function textLength(value: Json | undefined): number {
  if (typeof value === "string") return value.length;
  const items = isJsonObject(value) ? Object.values(value) : listAt(value);
  return items.reduce<number>((sum, item) => sum + textLength(item), 0);
}

function cacheLoss(
  earlier: Prompt | undefined,
  { request, text, ids }: Prompt,
): { cause?: string; recomputed: number } {
  if (earlier?.text === undefined || text === undefined) return { recomputed: 0 };
  const recomputed = earlier.ids && ids ? earlier.ids.length - sharedLength(earlier.ids, ids) : 0;
  const textAgrees = extendsText(text, earlier.text);
  if (recomputed === 0 && (ids || textAgrees)) return { recomputed };
  if (textAgrees) return { recomputed, cause: "the end of the earlier prompt is tokenized anew" };
  const edit = editOf(earlier.request, request);
  if (edit === undefined) return { recomputed, cause: "the template prints the history anew" };
  const opensWithSystem =
    request.messages[0]?.["role"] === "system" && !sameJson(request.messages[0], earlier.request.messages[0]);
  const changed =
    Object.hasOwn(request, edit) || Object.hasOwn(earlier.request, edit)
      ? edit
      : opensWithSystem
        ? "the system message"
        : "an earlier message";
  return { recomputed, cause: `the application changes ${changed}` };
}
