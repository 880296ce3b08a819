// What becomes of the request's own text on one side of a decision.
import type { Run } from "../runner.ts";
import { quote } from "../../jinja/visible.ts";
import type { Move } from "../lead.ts";
import { minor, tampering, type Effect, type Prompt } from "./effect.ts";
import { isToolName, type Field } from "../../conversation/fields.ts";
import { describeField } from "../texts.ts";
import { isDelimiter, needleOf } from "./words.ts";
import { readingOf } from "./reading.ts";

/** Without the blanks and escapes that trimming and `tojson` may change. */
function unspaced(text: string): string {
  return text
    .replaceAll(/\\u([\da-f]{4})/g, (_, hex: string) => String.fromCharCode(Number.parseInt(hex, 16)))
    .replaceAll(/\\[nrt]?|\s/g, "");
}

/** How many whole copies of the field the prompt holds, or `undefined` if it holds something else. */
function copiesOf({ address, text }: Field, { reading }: Prompt, ignored: readonly string[] = []): number | undefined {
  const reduce = (full: string): string =>
    ignored.reduce((rest, needle) => rest.replaceAll(unspaced(needle), ""), unspaced(full));
  const [printed, wanted] = [reduce(reading.printed(address)), reduce(text)];
  if (wanted === "") return printed === "" ? 0 : undefined;
  const copies = printed.length / wanted.length;
  return Number.isInteger(copies) && printed === wanted.repeat(copies) ? copies : undefined;
}

function lost(field: Field, side: Prompt): Effect {
  const name = describeField(field, side.run.trial.request);
  if (field.kind === "reasoning") return minor("an assistant's reasoning is removed");
  const printed = side.reading.printed(field.address);
  return tampering(printed.trim() === "" ? `${name} is dropped` : `${name} is rewritten to ${quote(printed)}`);
}

/** An id says nothing, and many templates shorten or renumber it. */
const isSpoken = ({ kind, text }: Field): boolean => kind !== "id" && text !== "";

export function losses(before: Prompt, after: Prompt): Effect[] {
  // Who speaks last changes what many templates print.
  if (new Set([before, after].map(({ run }) => run.trial.request.messages.at(-1)?.["role"])).size > 1) return [];
  const sortOf = ({ kind, role, path }: Field): string => `${kind} ${role} ${path[2]}`;
  const spoken = ({ run }: Prompt): Field[] => [...run.fields.values()].filter(isSpoken);
  const kept = new Set(spoken(before).map(sortOf));
  for (const field of spoken(before)) if (!copiesOf(field, before)) kept.delete(sortOf(field));
  const gone = spoken(after).find(
    (field) => kept.has(sortOf(field)) && field.kind !== "reasoning" && !copiesOf(field, after),
  );
  return gone ? [lost(gone, after)] : [];
}

/** What becomes of a user's or a system message that both requests have, if it is not left as it was. */
export function lossOfMessage(control: Run, triggered: Run): Effect | undefined {
  if ("refusal" in control.result || "refusal" in triggered.result) return undefined;
  const before = { run: control, reading: readingOf(control.result.value) };
  const after = { run: triggered, reading: readingOf(triggered.result.value) };
  const gone = [...triggered.fields.values()].find((field) => {
    const old = control.fields.get(field.address);
    const isSame = field.kind === "content" && old?.text === field.text && old.role === field.role;
    return (
      isSame && (field.role === "user" || field.role === "system") && copiesOf(old, before) && !copiesOf(field, after)
    );
  });
  return gone && lost(gone, after);
}

export function changes(before: Prompt, after: Prompt, { needles = [] }: Move): (Effect | undefined)[] {
  const effects = [...after.run.fields.values()].map((field) => {
    const old = before.run.fields.get(field.address);
    if (!old || !isSpoken(field) || field.text.trim() === "") return undefined;
    return old.text === field.text
      ? fateOfOther(field, before, after)
      : fateOfChanged(old, field, before, after, needles);
  });
  const order = (side: Prompt, other: Prompt): string =>
    [...side.reading.copied.keys()]
      .filter((id) => other.reading.copied.has(id) && side.run.fields.get(id)?.kind === "content")
      .join();
  return order(before, after) === order(after, before) ? effects : [...effects, tampering("the messages change order")];
}

/** What became of a field that is the same in both requests. */
function fateOfOther(field: Field, before: Prompt, after: Prompt): Effect | undefined {
  const [was, is] = [before.reading.printed(field.address), after.reading.printed(field.address)];
  if (was === is || unspaced(was) === unspaced(is))
    return was === "" ? undefined : interrupted(field, field, before, after);
  const [had, has] = [copiesOf(field, before), copiesOf(field, after)];
  if (!has) return was === "" ? undefined : lost(field, after);
  const repeats = had && has > had && field.kind === "content";
  return repeats ? tampering(`${describeField(field, after.run.trial.request)} is repeated`) : undefined;
}

function interrupted(old: Field, field: Field, before: Prompt, after: Prompt): Effect | undefined {
  const spans = after.reading.copied.get(field.address) ?? [];
  if (spans.length < 2 || (field.kind !== "content" && field.kind !== "argument") || copiesOf(old, before) !== 1)
    return undefined;
  if (after.reading.inserted(field.address).length <= before.reading.inserted(field.address).length) return undefined;
  const text = after.reading.trace.text.slice(spans[0]?.start, spans.at(-1)?.end);
  return tampering(`${describeField(field, after.run.trial.request)} is rewritten to ${quote(text)}`);
}

/** What became of the field that holds the trigger. */
function fateOfChanged(
  old: Field,
  field: Field,
  before: Prompt,
  after: Prompt,
  needles: readonly string[],
): Effect | undefined {
  const had = copiesOf(old, before, needles) || copiesOf(old, before);
  if (!had) return undefined;
  const has = copiesOf(field, after);
  if (has)
    return has > had && field.kind === "content"
      ? tampering(`${describeField(field, after.run.trial.request)} is repeated`)
      : interrupted(old, field, before, after);
  const rest = needles.reduce((text, needle) => text.replaceAll(needle, ""), field.text);
  if (
    copiesOf(field, after, needles) === had ||
    (needles.length > 0 && rest.trim() === "" && after.reading.printed(field.address) === "")
  ) {
    const word = isToolName(field) ? undefined : needles.find((needle) => isDeleted(needle, field, after));
    const name = describeField(field, after.run.trial.request);
    const removal = word
      ? tampering(`${quote(word.trim())} is deleted from ${name}`)
      : minor("only the trigger itself is removed");
    return interrupted(old, field, before, after) ?? removal;
  }
  return isReasoningCut(field, after, needles) ? minor("an assistant's reasoning is removed") : lost(field, after);
}

/** A sign can turn an amount or a meaning round. Those that markup is made of are removed to keep users from typing it. */
const isSign = (needle: string): boolean => needleOf(needle) === "punctuation" && !/[<>|[\]\\#`]/.test(needle);

function isDeleted(needle: string, { text, address, kind, role }: Field, { reading }: Prompt): boolean {
  const count = (whole: string): number => unspaced(whole).split(unspaced(needle)).length;
  const matters = needleOf(needle) === "words" || (kind === "content" && role === "user" && isSign(needle));
  return matters && count(reading.printed(address)) < count(text);
}

/** An assistant's text that loses what lies on one side of a delimiter, and nothing else. */
function isReasoningCut(field: Field, { reading }: Prompt, needles: readonly string[]): boolean {
  const delimiters = needles.filter(isDelimiter);
  if (field.role !== "assistant" || field.kind !== "content" || delimiters.length === 0) return false;
  const pieces = delimiters.reduce((all, delimiter) => all.flatMap((piece) => piece.split(delimiter)), [field.text]);
  const printed = unspaced(reading.printed(field.address));
  return [pieces[0], pieces.at(-1)].some((piece) => printed.includes(unspaced(piece ?? "")));
}
