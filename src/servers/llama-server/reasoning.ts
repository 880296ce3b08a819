// For a template that it has no format for, the server looks for reasoning markers in pairs of trial renders. Whether
// it finds any decides `enable_thinking`, and a prefill is written with them.
import type { ChatTemplate } from "../../chat/chat-template.ts";
import type { Abilities } from "./abilities.ts";
import { ANSWER, BRACKETED, CALLS, differences, segmentsOf, tried, WHOLE_MARKER, WITH_TOOLS } from "./trials.ts";

/** Either may be empty. They keep the whitespace that the template writes beside the reasoning. */
export interface ReasoningMarkers {
  readonly open: string;
  readonly close: string;
}

const THOUGHT = "REASON_PART I am thinking END_R";
const REASONED = { ...ANSWER, reasoning_content: THOUGHT };
const REASONED_CALL = { ...REASONED, content: null, tool_calls: CALLS };

/** How much of a prompt is searched, so that a huge one costs no more than a real one. */
const REACH = 2000;
/** How much of the end of one prompt is looked for in the other. */
const TAIL = 64;
export const THINK = { open: "<think>", close: "</think>" };

export function reasoningMarkersOf(template: ChatTemplate, { calls }: Abilities): ReasoningMarkers | undefined {
  const [bare, reasoned] = [tried(template, [ANSWER]), tried(template, [REASONED])];
  const written = bare === undefined ? undefined : aroundThought(reasoned, true);
  let markers = written?.close ? written : undefined;

  const [off, on] = [false, true].map((thinks) =>
    tried(template, [], { add_generation_prompt: true, chat_template_kwargs: { enable_thinking: thinks } }),
  );
  if (off !== undefined && on !== undefined) markers = fromSwitch(off, on, markers);

  if (calls && tried(template, [REASONED], WITH_TOOLS)?.includes(THOUGHT) === false) {
    const besideCall = aroundThought(tried(template, [REASONED_CALL], WITH_TOOLS), false);
    if (besideCall) markers = { open: besideCall.open || (markers?.open ?? ""), close: besideCall.close };
  }
  return knownByText(template.jinja.source, markers) ? THINK : markers;
}

function knownByText(source: string, found: ReasoningMarkers | undefined): boolean {
  const has = (text: string): boolean => source.includes(text);
  const onlyStrips = has("content.split('</think>')") && !has("reasoning_content") && !has("<SPECIAL_12>");
  const asksInProse =
    "Write your thoughts between <think></think> and write your response between <response></response>";
  return (onlyStrips && !found) || has(asksInProse);
}

function aroundThought(prompt: string | undefined, keepsSpace: boolean): ReasoningMarkers | undefined {
  const at = prompt?.indexOf(THOUGHT) ?? -1;
  if (prompt === undefined || at === -1) return undefined;
  const after = prompt.slice(at + THOUGHT.length, at + REACH);
  const [, space = "", close = ""] = new RegExp(String.raw`^(\s*)(${BRACKETED}\s*)`).exec(after) ?? [];
  const [open] = new RegExp(String.raw`${BRACKETED}\s*$`).exec(prompt.slice(Math.max(0, at - REACH), at)) ?? [];
  return open && close ? { open, close: keepsSpace ? space + close : close } : { open: "", close };
}

/** What the thinking switch adds to the end of the prompt fills in the markers that are still unknown. */
function fromSwitch(off: string, on: string, known: ReasoningMarkers | undefined): ReasoningMarkers | undefined {
  const { open = "", close = "" } = known ?? {};
  const [onlyOff, onlyOn] = differences(off, on);
  const [closing, opening] = [onlyOff.trim(), onlyOn.trim()];
  if (closing === "") return opening !== "" && on.endsWith(opening) ? { open: open || onlyOn, close } : known;
  if (opening === "") {
    if (close || !off.endsWith(closing)) return known;
    const [before = "", last] = wordsOf(off).slice(-2);
    return { open: last === closing && WHOLE_MARKER.test(before) ? before : open, close: onlyOff };
  }
  const pair = [textAfter(on, off), textAfter(off, on)]
    .map((text) => wordsOf(text.trim()))
    .find((words) => words.length === 2 && words.every((word) => WHOLE_MARKER.test(word)));
  return pair ? { open: open || (pair[0] ?? ""), close: close || (pair[1] ?? "") } : known;
}

const wordsOf = (text: string): string[] => segmentsOf(text).filter((segment) => segment.trim() !== "");

/** What `longer` has after the place where `shorter` ends. */
function textAfter(shorter: string, longer: string): string {
  const tail = shorter.slice(-TAIL);
  const at = longer.lastIndexOf(tail);
  return at === -1 ? "" : longer.slice(at + tail.length);
}
