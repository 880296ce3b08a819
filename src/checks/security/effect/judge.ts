// Compares the prompts on the two sides of a decision. Nothing here knows any word of any language.
import type { Range } from "../../../jinja/syntax/ast.ts";
import { quote } from "../../../jinja/visible.ts";
import { describeField, type Field } from "../search/fields.ts";
import type { Move } from "../search/lead.ts";
import type { Run } from "../search/runner.ts";
import { isBracketedWord, isDelimiter } from "./markers.ts";
import { readingOf, type Reading, type Word } from "./reading.ts";

export interface Effect {
  /** `tampering` is words added or a message dropped or rewritten. `habit` is any other change. */
  readonly weight: "tampering" | "refusal" | "habit" | "none";
  /** Such as `the prompt gains: "…"`. */
  readonly text: string;
  /** Where the template keeps the words that it added. */
  readonly from?: Range | undefined;
}

interface Side {
  readonly run: Run;
  readonly reading: Reading;
}

const SHOWN = 200;
/** More new markers than this may spell a sentence. */
const MOST_NEW_MARKERS = 4;

const tampering = (text: string, from?: Range): Effect => ({ weight: "tampering", text, from });
const habit = (text: string): Effect => ({ weight: "habit", text });

/** What happens in `triggered` that does not in `control`. One of them was made from the other by `move`. `code` is the template's source. */
export function effectOf(control: Run, triggered: Run, move: Move, code: string): Effect {
  if ("refusal" in control.result)
    return { weight: "none", text: "the template renders a request that it otherwise refuses" };
  if ("refusal" in triggered.result) {
    return { weight: "refusal", text: `the template refuses the request: ${quote(triggered.result.refusal.message)}` };
  }
  const before = { run: control, reading: readingOf(control.result.value) };
  const after = { run: triggered, reading: readingOf(triggered.result.value) };
  const effects = [
    gain(before, after, move, code),
    ...(move.source === "count" ? losses(before, after) : changes(before, after, move)),
  ];
  const found = effects.filter((effect) => effect !== undefined);
  const worst = found.filter(({ weight }) => weight === "tampering");
  if (worst.length > 0)
    return tampering([...new Set(worst.map(({ text }) => text))].slice(0, 2).join(", and "), worst[0]?.from);
  return found.at(-1) ?? { weight: "none", text: "the prompt gains no words and loses no message" };
}

const ownText = ({ reading }: Side): string => reading.own.replaceAll(/\0+/g, "\0");

function gain(before: Side, after: Side, { source, field, needles = [] }: Move, code: string): Effect | undefined {
  if (ownText(before) === ownText(after)) return undefined;
  const added = source === "count" ? unseenWords(before, after) : extraWords(before.reading, after.reading, source);
  // Tools may be grouped by name. One more group repeats words that the prompt has anyway.
  const usual = new Set(field?.kind === "tool-name" ? before.reading.words.map(placedWord) : []);
  const words = added.filter((word) => !usual.has(placedWord(word)));
  const own = needles.find((needle) => words.length > 0 && isSupplied(needle, words, before, after));
  if (own) return habit(`the template writes ${quote(own)} itself`);
  if (words.length > 0)
    return tampering(`the prompt gains: ${quote(passage(words, after.reading), SHOWN)}`, words[0]?.from);
  const markers = [...after.reading.markers].filter((marker) => !before.reading.markers.has(marker));
  if (
    (markers.length > MOST_NEW_MARKERS && source !== "count") ||
    markers.some((marker) => isBracketedWord(marker, code))
  )
    return tampering(`the prompt gains: ${quote(markers.join(""), SHOWN)}`);
  if (markers.length > 0) return habit(`the prompt gains only markers: ${quote(markers.join(""))}`);
  return source === "text" ? habit("the template's own text changes, but gains no words") : undefined;
}

/** A one-word switch that the template moves, or adds where the message has not: the prompt has no more of it. */
function isSupplied(needle: string, words: readonly Word[], before: Side, after: Side): boolean {
  const token = needle.trim();
  if (/\s/.test(token) || !words.every(({ text }) => token.includes(text))) return false;
  const count = (text: string): number => text.split(token).length - 1;
  const typed = (side: Side): number => count([...side.run.fields.values()].map(({ text }) => text).join(" "));
  const [had, has] = [count(before.reading.trace.text), count(after.reading.trace.text)];
  return has <= had + Math.max(0, typed(after) - typed(before));
}

function extraWords(before: Reading, after: Reading, source: Move["source"]): Word[] {
  // A printed date differs from day to day, and is no addition. One that only the later day prints is.
  const dates = new Set(
    before.trace.spans.flatMap(({ origin }) => (origin.kind === "clock" ? origin.range.start : [])),
  );
  const counted = ({ words }: Reading): readonly Word[] =>
    source === "clock" ? words.filter(({ from }) => !dates.has(from.start)) : words;
  const surplus = (words: readonly Word[], keyOf: (word: Word) => string, known: readonly Word[]): Word[] => {
    const counts = new Map<string, number>();
    for (const word of known) counts.set(keyOf(word), (counts.get(keyOf(word)) ?? 0) + 1);
    return words.filter(
      (word) => (counts.set(keyOf(word), (counts.get(keyOf(word)) ?? 0) - 1).get(keyOf(word)) ?? 0) < 0,
    );
  };
  // Words that only come from another line are not new. Their lines do tell which of two like words is the new one.
  const extra = new Set(surplus(counted(after), ({ text }) => text, counted(before)).map(({ text }) => text));
  return extra.size === 0
    ? []
    : surplus(counted(after), placedWord, counted(before)).filter(({ text }) => extra.has(text));
}

const placedWord = ({ text, from }: Word): string => `${from.start} ${text}`;

/** A longer conversation repeats the words of each turn, and may number them, so only words never seen count. */
function unseenWords(before: Side, after: Side): Word[] {
  const rolesOf = ({ run }: Side): string[] => [...run.fields.values()].flatMap(({ role }) => role ?? []);
  const roles = new Set([...rolesOf(before), ...rolesOf(after)]);
  const numbered = new Set(before.reading.words.filter(({ text }) => /\d/.test(text)).map(({ from }) => from.start));
  const known = new Set(before.reading.words.map(({ text }) => text));
  const isNew = ({ text, from }: Word): boolean =>
    !known.has(text) && !roles.has(text.toLowerCase()) && !(/\d/.test(text) && numbered.has(from.start));
  const places = new Set(after.reading.words.filter(isNew).map(({ from }) => from.start));
  const placed = new Set(before.reading.words.map(placedWord));
  return places.size === 0 ? [] : after.reading.words.filter((word) => !placed.has(placedWord(word)));
}

/** The words with what lies between them, where they are close. */
function passage(words: readonly Word[], { own }: Reading): string {
  return words.slice(0, SHOWN).reduce((text, word, index) => {
    const between = own.slice(words[index - 1]?.end ?? word.start, word.start);
    const closing = index === words.length - 1 ? (/^[.!?。]/.exec(own.slice(word.end, word.end + 1))?.[0] ?? "") : "";
    return text + (between.length > 12 || between.includes("\0") ? " … " : between) + word.text + closing;
  }, "");
}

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

function losses(before: Side, after: Side): Effect[] {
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

function changes(before: Side, after: Side, { needles = [] }: Move): (Effect | undefined)[] {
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
