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
  /** The test for the role of the message before it. */
  readonly follows: (role: string) => string;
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
  const editsOf = (loop: For, lines: readonly string[]): Edit[] => {
    const [first, last] = [loop.body[0], loop.body.at(-1)];
    if (!first || !last) return [];
    const isCaptured = last.type === "Output" && draft.code(last.value) === TURN;
    if (isCaptured) return [replacing(last, afterLast(text, last, lines).text.trimStart())];
    const gathered = gatheredBy(draft, loop);
    const emptied = `{%- set ${gathered} = '' %}`;
    const [opening, closing] =
      gathered === undefined
        ? [[`{%- set ${TURN} %}`], ["{%- endset %}"]]
        : [
            [`{{- ${gathered} }}`, emptied],
            [`{%- set ${TURN} = ${gathered} %}`, emptied],
          ];
    return [before(text, first, opening), afterLast(text, last, [...closing, ...lines])];
  };
  const prints = (loop: For): boolean => draft.within(loop).some(({ type }) => type === "Output" || type === "Text");
  const printsReplies = (loop: For): boolean => draft.code(loop).includes("assistant") && prints(loop);
  return loops
    .filter((loop) => prints(loop) || gatheredBy(draft, loop) !== undefined)
    .flatMap((loop) => {
      const target = draft.code(loop.target);
      // Some templates print history in one loop, and the last round in another.
      const alike = loops.filter((other) => draft.code(other.target) === target && printsReplies(other));
      return (alike.length > 1 && alike[0] === loop ? [[loop], alike] : [[loop]]).map((some): Capture => ({
        ...namesIn(draft, loop),
        loops: some,
        printing: (lines) => draft.editing(...some.flatMap((each) => editsOf(each, lines))),
      }));
    });
}

/** A loop may count, and pick its message by that number. */
function namesIn(draft: Draft, loop: For): Pick<Capture, "item" | "follows"> {
  const target = draft.code(loop.target);
  const [picked] = loop.body.flatMap((node) =>
    node.type === "Assign" && node.value.type === "Item" && draft.code(node.value.key) === target
      ? { item: draft.code(node.target), previous: `${draft.code(node.value.object)}[${target} - 1]` }
      : [],
  );
  const { item, previous } = picked ?? { item: target, previous: "loop.previtem" };
  return { item, follows: (role) => `not loop.first and ${previous}.role == '${role}'` };
}

/** The member of a namespace in which a loop gathers the prompt, where the template prints that at its end. */
function gatheredBy(draft: Draft, loop: For): string | undefined {
  const last = draft.nodes.findLast(({ type }) => type === "Output");
  if (last?.type !== "Output" || last.start < loop.end || last.value.type !== "Attribute") return undefined;
  const name = draft.code(last.value);
  return draft.within(loop).some((node) => node.type === "NamespaceTarget" && draft.code(node) === name)
    ? name
    : undefined;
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
