// Generation blocks put around the template's own statements, as its author would write them.
import type { Body, Node, Range, Statement } from "../jinja/syntax/ast.ts";
import type { Capture, Mode } from "./captured-turn.ts";
import type { Draft } from "./draft.ts";
import { before, lineBreakAt, literal, nested, replacing, type Edit } from "./edits.ts";
import {
  bodiesOf,
  operandCode,
  piecesOf,
  printersIn,
  sightingsOf,
  TURN_KINDS,
  turnTests,
  type Printer,
  type Sighting,
  type TurnKind,
} from "./printers.ts";
import type { Trial } from "./trial.ts";

const [OPEN, CLOSE] = ["{%- generation %}", "{%- endgeneration %}"];

const isWhole = ({ text, masked }: Sighting): boolean => masked.end - masked.start === text.length;

/** With the mask that `masking` has. A block hides what is set in it, so the second draft has one for each statement. */
export function* placedBlocks(draft: Draft, capture: Capture, masking: Draft, trial: Trial): Iterable<Draft> {
  const { modes, sightings } = sightingsOf(draft, capture, masking, trial);
  const seenIn = (statement: Statement): Sighting[] =>
    printersIn(statement)
      .flatMap(piecesOf)
      .flatMap((piece) => sightings.get(piece) ?? []);
  const isMasked = (statement: Statement): boolean => seenIn(statement).length > 0 && seenIn(statement).every(isWhole);
  const isUnseen = (statement: Statement): boolean => seenIn(statement).length === 0;

  const wrapping = (first: Statement, last: Statement): Edit[] => {
    const closing = last.type === "Text" ? CLOSE.replace("-", "") : lineBreakAt(draft.text, first.start) + CLOSE;
    return [
      before(draft.text, first, [OPEN]),
      replacing({ start: last.end, end: last.end }, ending(draft, last, closing)),
    ];
  };
  const splitting = (printer: Printer): Edit => {
    const tests = turnTests(capture);
    const seen = seenIn(printer);
    const inTurn = (kind: TurnKind): string[] => {
      const used = modes.filter((mode) => seen.some((each) => each.kind === kind && each.mode === mode));
      return chosen(used.map((mode) => [mode.test, linesOf(draft, printer, sightings, kind, mode)]));
    };
    const kinds = TURN_KINDS.filter((kind) => seen.some((each) => each.kind === kind));
    const code = chosen(kinds.map((kind) => [kind === "other" ? undefined : tests[kind], inTurn(kind)])).join(
      lineBreakAt(draft.text, printer.start),
    );
    const keepsSpace =
      /\s/.test(draft.text[printer.start - 1] ?? "") &&
      draft.nodes.some(({ type, end }) => type === "Text" && end === printer.start);
    return replacing(printer, (keepsSpace ? "{{ '' }}" : "") + ending(draft, printer, code));
  };
  const editsIn = (body: Body, joins: boolean): Edit[] => {
    const edits: Edit[] = [];
    for (let index = 0; index < body.length; index++) {
      const statement = body[index] as Statement;
      const isPrinter = statement.type === "Output" || statement.type === "Text";
      // What no sample printed belongs to the reply if the reply goes on after it.
      const further = body.slice(index + 1).findIndex((each) => !isMasked(each) && !isUnseen(each));
      const run = body.slice(index, joins ? (further === -1 ? undefined : index + 1 + further) : index + 1);
      const last = run.findLast(isMasked);
      if (last && (isMasked(statement) || (isUnseen(statement) && printersIn(statement).length > 0))) {
        edits.push(...wrapping(statement, last));
        index += run.indexOf(last);
      } else if (seenIn(statement).some(({ masked }) => masked.end > 0)) {
        edits.push(
          ...(isPrinter ? [splitting(statement)] : bodiesOf(statement).flatMap((inner) => editsIn(inner, joins))),
        );
      }
    }
    return edits;
  };
  for (const joins of [true, false]) yield draft.editing(...capture.loops.flatMap(({ body }) => editsIn(body, joins)));
}

/** `code` ends where `range` did, and must leave the text after it as it was. */
function ending(draft: Draft, range: Range, code: string): string {
  const next = draft.nodes.find(
    ({ type, start }) => type === "Text" && start >= range.end && draft.text.slice(range.end, start).trim() === "",
  );
  if (!next || !/\s/.test(draft.text[next.start] ?? "")) return code.replace(/ ([%}]\})$/, " -$1");
  return next.start === range.end && draft.text[next.start] === "\n" && code.endsWith("%}") ? `${code}\n` : code;
}

/** An `if` with the arms that differ from the last. */
function chosen(arms: readonly (readonly [test: string | undefined, lines: string[]])[]): string[] {
  const usual = arms.at(-1)?.[1] ?? [];
  const others = arms.filter(([, lines]) => lines.join() !== usual.join());
  if (others.length === 0) return usual;
  return [
    ...others.flatMap(([test, lines], index) => [`{%- ${index === 0 ? "if" : "elif"} ${test} %}`, ...nested(lines)]),
    "{%- else %}",
    ...nested(usual),
    "{%- endif %}",
  ];
}

/** A statement's pieces, with a block around those to mask. Only the template's own text can be cut in two. */
function linesOf(
  draft: Draft,
  printer: Printer,
  sightings: ReadonlyMap<Node, Sighting[]>,
  kind: TurnKind,
  mode: Mode,
): string[] {
  const parts = piecesOf(printer).flatMap((piece): { code: string; isMasked: boolean | undefined }[] => {
    const seen = sightings.get(piece)?.find((each) => each.kind === kind && each.mode === mode);
    const code = piece.type === "Text" ? literal(piece.text) : operandCode(draft, piece);
    if (!seen || isWhole(seen) || seen.masked.end === 0 || (piece.type !== "Text" && piece.type !== "Constant"))
      return [{ code, isMasked: seen && seen.masked.end > 0 }];
    const { text, masked } = seen;
    return [text.slice(0, masked.start), text.slice(masked.start, masked.end), text.slice(masked.end)].flatMap(
      (each, index) => (each === "" ? [] : { code: literal(each), isMasked: index === 1 }),
    );
  });
  const known = parts.map(
    (_, index) =>
      (
        parts.slice(index).find(({ isMasked }) => isMasked !== undefined) ??
        parts.findLast(({ isMasked }) => isMasked !== undefined)
      )?.isMasked,
  );
  const end = known.lastIndexOf(true) + 1;
  const start = end === 0 ? -1 : known.lastIndexOf(false, end - 1) + 1;
  // `~` would print a null that `+` fails on.
  const joiner = draft.within(printer).some(({ type }) => type === "Concat") ? " ~ " : " + ";
  const printing = (from: number, to?: number): string[] => {
    const codes = parts.slice(from, to).map(({ code }) => code);
    return codes.length === 0 ? [] : [`{{- ${codes.join(joiner)} }}`];
  };
  return start === -1
    ? printing(0)
    : [...printing(0, start), `${OPEN}${printing(start, end).join()}${CLOSE}`, ...printing(end)];
}
