// The repairs for training work on the text of a whole turn, which the loop over the messages is made to capture.
import type { ChatRequest } from "../chat/request.ts";
import { switched } from "../probe/reasoning-controls.ts";
import type { Draft } from "./draft.ts";
import type { For } from "../jinja/syntax/ast.ts";
import { afterLast, before, replacing, type Edit } from "./edits.ts";
import type { Trial } from "./trial.ts";

export const TURN = "turn_text";
export const PRINT_TURN = `{{- ${TURN} }}`;

export interface Capture {
  readonly loops: readonly For[];
  /** The loop's name for the message. */
  readonly item: string;
  /** The loop's list. */
  readonly list: string;
  /** The template, with these lines in place of the one that prints the turn. */
  readonly printing: (lines: readonly string[]) => Draft;
}

/** One for each loop that might print the messages, the longest first. */
export function capturesOf(draft: Draft): Capture[] {
  const { text } = draft;
  const loops = draft.nodes
    .flatMap((node) => (node.type === "For" ? [node] : []))
    .filter((loop) => draft.around(loop).every(({ type }) => type === "If"))
    .toSorted((a, b) => b.end - b.start - (a.end - a.start));
  const editsOf = ({ body }: For, lines: readonly string[]): Edit[] => {
    const [first, last] = [body[0], body.at(-1)];
    if (!first || !last) return [];
    const isCaptured = last.type === "Output" && draft.code(last.value) === TURN;
    if (isCaptured) return [replacing(last, afterLast(text, last, lines).text.trimStart())];
    return [before(text, first, [`{%- set ${TURN} %}`]), afterLast(text, last, ["{%- endset %}", ...lines])];
  };
  const printsReplies = (loop: For): boolean =>
    draft.code(loop).includes("assistant") && draft.within(loop).some(({ type }) => type === "Output");
  return loops.flatMap((loop) => {
    const item = draft.code(loop.target);
    // Some templates print history in one loop, and the last round in another.
    const alike = loops.filter((other) => draft.code(other.target) === item && printsReplies(other));
    return (alike.length > 1 && alike[0] === loop ? [[loop], alike] : [[loop]]).map((some): Capture => ({
      item,
      loops: some,
      list: draft.code(loop.iterable),
      printing: (lines) => draft.editing(...some.flatMap((each) => editsOf(each, lines))),
    }));
  });
}

/** A setting of the reasoning switch, and the Jinja test for it. The last is the default, and has none. */
export interface Mode {
  readonly test: string | undefined;
  readonly set: (request: ChatRequest) => ChatRequest;
}

export function modesOf({ prober }: Trial): Mode[] {
  const { toggle } = prober.reasoning;
  const unset: Mode = { test: undefined, set: ({ chat_template_kwargs: _variables, ...request }) => request };
  if (toggle === undefined) return [unset];
  const setTo = (on: boolean): Mode => ({
    test: `${toggle} is defined and ${toggle} is ${on}`,
    set: (request) => switched(request, toggle, on),
  });
  return [setTo(false), setTo(true), unset];
}

/** Code that gives each mode's value. */
export function byMode(modes: readonly Mode[], valueOf: (mode: Mode) => string): string {
  const values = modes.map((mode) => ({ test: mode.test, value: valueOf(mode) }));
  const usual = values.at(-1)?.value ?? "";
  return values.reduceRight(
    (rest, { test, value }) =>
      value === usual ? rest : `${value} if ${test} else ${rest.includes(" if ") ? `(${rest})` : rest}`,
    usual,
  );
}

/** The prompt that the model is given for the message at `index`. */
export const promptFor = (request: ChatRequest, index: number): ChatRequest => ({
  ...request,
  messages: request.messages.slice(0, index),
  add_generation_prompt: true,
});
