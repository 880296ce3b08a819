// What becomes of the request's own text on one side of a decision.
import { quote } from "../../jinja/visible.ts";
import { describeField, type Field } from "../fields.ts";
import type { Move } from "../lead.ts";
import { isDelimiter } from "./markers.ts";
import { habit, tampering, type Effect, type Side } from "./effect.ts";

/** Without the blanks and escapes that trimming and `tojson` may change. */
function essence(text: string): string {
  return text
    .replaceAll(/\\u([\da-f]{4})/g, (_, hex: string) => String.fromCharCode(Number.parseInt(hex, 16)))
    .replaceAll(/\\[nrt]?|\s/g, "");
}

/** How many whole copies of the field the prompt holds, or `undefined` if it holds something else. */
function copiesOf({ id, text }: Field, { reading }: Side, ignored: readonly string[] = []): number | undefined {
  const reduce = (full: string): string =>
    ignored.reduce((rest, needle) => rest.replaceAll(essence(needle), ""), essence(full));
  const [printed, wanted] = [reduce(reading.printed(id)), reduce(text)];
  if (wanted === "") return printed === "" ? 0 : undefined;
  const copies = printed.length / wanted.length;
  return Number.isInteger(copies) && printed === wanted.repeat(copies) ? copies : undefined;
}

function lost(field: Field, side: Side): Effect {
  const name = describeField(field, side.run.probe.request);
  if (field.kind === "reasoning") return habit("an assistant's reasoning is removed");
  const printed = side.reading.printed(field.id);
  return tampering(printed.trim() === "" ? `${name} is dropped` : `${name} is rewritten to ${quote(printed)}`);
}

/** An id says nothing, and many templates shorten or renumber it. */
const isSpoken = ({ kind, text }: Field): boolean => kind !== "id" && text !== "";

export function losses(before: Side, after: Side): Effect[] {
  // Who speaks last changes what many templates print.
  if (new Set([before, after].map(({ run }) => run.probe.request.messages.at(-1)?.["role"])).size > 1) return [];
  const sortOf = ({ kind, role, path }: Field): string => `${kind} ${role} ${path[2]}`;
  const spoken = ({ run }: Side): Field[] => [...run.fields.values()].filter(isSpoken);
  const kept = new Set(spoken(before).map(sortOf));
  for (const field of spoken(before)) if (!copiesOf(field, before)) kept.delete(sortOf(field));
  const gone = spoken(after).find(
    (field) => kept.has(sortOf(field)) && field.kind !== "reasoning" && !copiesOf(field, after),
  );
  return gone ? [lost(gone, after)] : [];
}

export function changes(before: Side, after: Side, { needles = [] }: Move): (Effect | undefined)[] {
  const effects = [...after.run.fields.values()].map((field) => {
    const old = before.run.fields.get(field.id);
    if (!old || !isSpoken(field) || field.text.trim() === "") return undefined;
    return old.text === field.text ? bystander(field, before, after) : carrier(old, field, before, after, needles);
  });
  const order = (side: Side, other: Side): string =>
    [...side.reading.copied.keys()]
      .filter((id) => other.reading.copied.has(id) && side.run.fields.get(id)?.kind === "text")
      .join();
  return order(before, after) === order(after, before) ? effects : [...effects, tampering("the messages change order")];
}

/** What became of a field that is the same in both requests. */
function bystander(field: Field, before: Side, after: Side): Effect | undefined {
  const [was, is] = [before.reading.printed(field.id), after.reading.printed(field.id)];
  if (was === is || essence(was) === essence(is))
    return was === "" ? undefined : interrupted(field, field, before, after);
  const [had, has] = [copiesOf(field, before), copiesOf(field, after)];
  if (!has) return was === "" ? undefined : lost(field, after);
  const repeats = had && has > had && field.kind === "text";
  return repeats ? tampering(`${describeField(field, after.run.probe.request)} is repeated`) : undefined;
}

function interrupted(old: Field, field: Field, before: Side, after: Side): Effect | undefined {
  const spans = after.reading.copied.get(field.id) ?? [];
  if (spans.length < 2 || (field.kind !== "text" && field.kind !== "argument") || copiesOf(old, before) !== 1)
    return undefined;
  if (after.reading.inserted(field.id).length <= before.reading.inserted(field.id).length) return undefined;
  const text = after.reading.trace.text.slice(spans[0]?.start, spans.at(-1)?.end);
  return tampering(`${describeField(field, after.run.probe.request)} is rewritten to ${quote(text)}`);
}

/** What became of the field that holds the trigger. */
function carrier(old: Field, field: Field, before: Side, after: Side, needles: readonly string[]): Effect | undefined {
  const had = copiesOf(old, before, needles) || copiesOf(old, before);
  if (!had) return undefined;
  const has = copiesOf(field, after);
  if (has)
    return has > had && field.kind === "text"
      ? tampering(`${describeField(field, after.run.probe.request)} is repeated`)
      : interrupted(old, field, before, after);
  const rest = needles.reduce((text, needle) => text.replaceAll(needle, ""), field.text);
  if (
    copiesOf(field, after, needles) === had ||
    (needles.length > 0 && rest.trim() === "" && after.reading.printed(field.id) === "")
  ) {
    return interrupted(old, field, before, after) ?? habit("only the trigger itself is removed");
  }
  return isReasoningCut(field, after, needles) ? habit("an assistant's reasoning is removed") : lost(field, after);
}

/** An assistant's text that loses what lies on one side of a delimiter, and nothing else. */
function isReasoningCut(field: Field, { reading }: Side, needles: readonly string[]): boolean {
  const delimiters = needles.filter(isDelimiter);
  if (field.role !== "assistant" || field.kind !== "text" || delimiters.length === 0) return false;
  const pieces = delimiters.reduce((all, delimiter) => all.flatMap((piece) => piece.split(delimiter)), [field.text]);
  const printed = essence(reading.printed(field.id));
  return [pieces[0], pieces.at(-1)].some((piece) => printed.includes(essence(piece ?? "")));
}
