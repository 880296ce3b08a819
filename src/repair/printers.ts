// Which of a template's statements print the text that a mask must cover.
import { unlessRefused } from "../chat/attempt.ts";
import { ChatTemplate } from "../chat/chat-template.ts";
import { fixedClock } from "../conversation/clock.ts";
import { roleAt } from "../conversation/messages.ts";
import type { Body, Node, Output, Range, Statement, Text } from "../jinja/syntax/ast.ts";
import { maskedRanges } from "../probe/mask.ts";
import { conversing } from "../probe/served.ts";
import { modesOf, type Capture, type Mode } from "./captured-turn.ts";
import type { Draft } from "./draft.ts";
import { before, replacing } from "./edits.ts";
import type { Trial } from "./trial.ts";
import { isPath } from "../jinja/analysis/operation.ts";

export type Printer = Output | Text;

/** A reply's turn, the turn after it, and any other. */
export const TURN_KINDS = ["reply", "next", "other"] as const;
export type TurnKind = (typeof TURN_KINDS)[number];

export const turnTests = ({ item, follows }: Capture): Record<Exclude<TurnKind, "other">, string> => ({
  reply: `${item}.role == 'assistant'`,
  next: follows("assistant"),
});

/** What a piece printed the first time that it printed anything in such a turn, and the part of that to mask. */
export interface Sighting {
  readonly kind: TurnKind;
  readonly mode: Mode;
  readonly text: string;
  readonly masked: Range;
}

export function bodiesOf(statement: Statement): Body[] {
  if (statement.type === "If") return [...statement.arms.map(({ body }) => body), statement.otherwise ?? []];
  return statement.type === "For" ? [statement.body, statement.otherwise ?? []] : [];
}

export const printersIn = (statement: Statement): Printer[] =>
  statement.type === "Output" || statement.type === "Text"
    ? [statement]
    : bodiesOf(statement).flat().flatMap(printersIn);

/** The operands of a concatenation. */
export function piecesOf(node: Node): Node[] {
  if (node.type === "Output") return piecesOf(node.value);
  if (node.type === "Concat") return node.parts.flatMap(piecesOf);
  return node.type === "Binary" && node.operator === "+" ? [node.left, node.right].flatMap(piecesOf) : [node];
}

export const operandCode = (draft: Draft, piece: Node): string =>
  isPath(piece) || piece.type === "Constant" || piece.type === "Call" ? draft.code(piece) : `(${draft.code(piece)})`;

const [OPEN, CLOSE] = ["\ue000", "\ue001"];

/** `masking` prints what `draft` does, with the right mask. Each piece is made to announce itself, to lay one over the other. */
export function sightingsOf(
  draft: Draft,
  capture: Capture,
  masking: Draft,
  trial: Trial,
): { modes: Mode[]; sightings: Map<Node, Sighting[]> } {
  const printers = capture.loops.flatMap(printersIn);
  const pieces = printers.flatMap(piecesOf);
  const sign = (piece: Node): string => `'${OPEN}${pieces.indexOf(piece)} ' ~ turn_kind ~ '${CLOSE}'`;
  const { reply, next } = turnTests(capture);
  const announcing = draft.editing(
    ...capture.loops.flatMap(({ body: [first] }) =>
      first ? before(draft.text, first, [`{%- set turn_kind = 0 if ${reply} else (1 if ${next} else 2) %}`]) : [],
    ),
    ...printers.map((printer) => {
      const code = draft.code(printer);
      if (printer.type === "Text") return replacing(printer, `{{ ${sign(printer)} }}${code}{{ '${OPEN}${CLOSE}' -}}`);
      const value = piecesOf(printer)
        .map((piece) => `${sign(piece)} ~ ${operandCode(draft, piece)}`)
        .join(" ~ ");
      return replacing(
        printer,
        `{{${code[2] === "-" ? "-" : ""} ${value} ~ '${OPEN}${CLOSE}' ${code.at(-3) === "-" ? "-" : ""}}}`,
      );
    }),
  );
  const { specialTokens } = trial.subject.model.files;
  const [announced, right] = [announcing, masking].map(({ text }) =>
    unlessRefused(() => new ChatTemplate(text, { specialTokens })),
  );
  const modes = modesOf(trial);
  const sightings = new Map<Node, Sighting[]>();
  // Without the rarer forms, a line that prints every role's parts would seem to print only replies.
  const further = [...trial.prober.all(), ...conversing(trial.subject).cases]
    .map(({ request }) => request)
    .filter((request) => !request.continue_final_message && roleAt(request, 0) !== "assistant");
  const options = { now: fixedClock() };
  for (const sample of [...trial.training.all, ...further]) {
    for (const mode of modes) {
      const [text, trace] = [
        unlessRefused(() => announced?.render(mode.set(sample), options)),
        unlessRefused(() => right?.trace(mode.set(sample), options)),
      ];
      if (text === undefined || !trace) continue;
      const mask = maskedRanges(trace);
      // Some formats print a tool's result inside the reply's turn.
      const foreign = trace.spans.filter(
        ({ origin }) =>
          origin.kind === "input" &&
          origin.path[0] === "messages" &&
          roleAt(sample, Number(origin.path[1])) !== "assistant" &&
          origin.path[2] === "content",
      );
      const [first = "", ...stretches] = text.split(OPEN);
      let offset = first.length;
      for (const stretch of stretches) {
        const [label = "", printed = ""] = stretch.split(CLOSE);
        const [index = "", turn = ""] = label.split(" ");
        const [piece, kind] = [label === "" ? undefined : pieces[Number(index)], TURN_KINDS[Number(turn)]];
        const [start, end] = [offset, offset + printed.length];
        offset = end;
        const seen = (piece && sightings.get(piece)) ?? [];
        if (!piece || !kind || printed === "" || seen.some((each) => each.kind === kind && each.mode === mode))
          continue;
        const overlaps = (range: Range): boolean => Math.max(range.start, start) < Math.min(range.end, end);
        const over = foreign.some(overlaps) ? undefined : mask.find(overlaps);
        const masked = over
          ? { start: Math.max(over.start, start) - start, end: Math.min(over.end, end) - start }
          : { start: 0, end: 0 };
        sightings.set(piece, [...seen, { kind, mode, text: printed, masked }]);
      }
    }
  }
  return { modes, sightings };
}
