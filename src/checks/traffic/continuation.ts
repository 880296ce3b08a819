// Judges a request that extends an earlier one by its new messages alone.
import { valueOf } from "../../chat/attempt.ts";
import type { ChatRequest } from "../../chat/request.ts";
import type { RowFault } from "./rule.ts";
import { Inspector } from "./inspector.ts";
import { editOf } from "../contract/sessions.ts";
import { REASONING_FIELDS } from "../../conversation/builders.ts";
import { firstDifference } from "../../probe/difference.ts";
import type { JsonObject } from "../../jinja/json.ts";

export interface Judged {
  readonly request: ChatRequest;
  readonly text: string;
  /** Of its prompt. */
  readonly faults: readonly RowFault[];
  /** The request before it had the same faults, so they lie in the history and not in how it ends. */
  readonly settled: boolean;
}

export const sameFault = (a: RowFault, b: RowFault): boolean => a.rule === b.rule && a.message === b.message;

/** On long texts, V8's `startsWith` is many times as slow. */
// oxlint-disable-next-line typescript/prefer-string-starts-ends-with
export const extendsText = (text: string, start: string): boolean => text.slice(0, start.length) === start;

/**
 * Whether `request` has just the faults of `earlier`. Its prompt is shown to be the earlier prompt, as far as a message
 * that both have, and from there on the prompt of a short conversation, which is traced and judged in its place.
 */
export async function keepsVerdict(
  inspector: Inspector,
  earlier: Judged,
  request: ChatRequest,
  text: string,
): Promise<boolean> {
  const { messages } = request;
  const known = earlier.request.messages.length;
  const question = messages.findLastIndex(({ role }, index) => index < known && role === "user");
  if (question === -1 || earlier.request.continue_final_message || editOf(earlier.request, request) !== undefined)
    return false;
  // A new question turns reasoning into history, which may be left out.
  const asksAnew = messages.some(({ role }, index) => index >= known && role === "user");
  const mayEnd = asksAnew && messages.some((message) => REASONING_FIELDS.some((key) => message[key]));
  if (earlier.faults.length > 0 && (!earlier.settled || mayEnd)) return false;

  const kept = extendsText(text, earlier.text) ? earlier.text.length : firstDifference(earlier.text, text);
  const reply = messages.findLastIndex(({ role }, index) => index < known && role === "assistant");
  for (const start of reply > question + 1 ? [reply, question + 1] : [question + 1]) {
    const short = [...messages.slice(question, question + 1), ...messages.slice(start)];
    const rendering = valueOf(inspector.trace({ ...request, messages: short, tools: request.tools ? NO_TOOLS : null }));
    const anchor = rendering?.messageRange(start === reply ? 1 : 0);
    if (!rendering || !anchor) continue;
    const ending = rendering.text.slice(anchor.start);
    if (!text.endsWith(ending) || text.length - (rendering.text.length - anchor.end) > kept) continue;
    const faults = await inspector.inPrompt(rendering);
    return faults.every((fault) => earlier.faults.some((each) => sameFault(each, fault)));
  }
  return false;
}

const NO_TOOLS: readonly JsonObject[] = [];
