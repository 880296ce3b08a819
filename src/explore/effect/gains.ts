// The words and markers of its own that a template adds on one side of a decision.
import { quote } from "../../jinja/visible.ts";
import type { Move } from "../lead.ts";
import type { Reading, Word } from "./reading.ts";
import { minor, tampering, type Effect, type Prompt } from "./effect.ts";
import { isToolName } from "../../conversation/fields.ts";
import { hidesWords, namesRole, needleOf } from "./words.ts";
import { markersOf } from "../../conversation/markers.ts";

const SHOWN = 200;

const ownText = ({ reading }: Prompt): string => reading.own.replaceAll(/\0+/g, "\0");

export function gain(
  before: Prompt,
  after: Prompt,
  { source, field, needles = [] }: Move,
  code: string,
): Effect | undefined {
  const isWord =
    field !== undefined &&
    !isToolName(field) &&
    field.text !== "" &&
    needles.length > 0 &&
    needles.every((needle) => needleOf(needle) === "words");
  const turns = isWord ? extraTurnMarkers(before.reading, after.reading) : [];
  if (turns.length === 0 && ownText(before) === ownText(after)) return undefined;
  const added = source === "count" ? unseenWords(before, after) : extraWords(before.reading, after.reading, source);
  // Tools may be grouped by name. One more group repeats words that the prompt has anyway.
  const usual = new Set(field && isToolName(field) ? before.reading.words.map(placedWord) : []);
  const words = added.filter((word) => !usual.has(placedWord(word)));
  const own = needles.find((needle) => words.length > 0 && isSupplied(needle, words, before, after));
  if (own) return minor(`the template writes ${quote(own)} itself`);
  if (words.length > 0)
    return tampering(`the prompt gains: ${quote(passage(words, after.reading), SHOWN)}`, words[0]?.from);
  if (turns.length > 0) return tampering(`the prompt gains the markers of a turn: ${quote(turns.join(""), SHOWN)}`);
  const markers = [...after.reading.markers].filter((marker) => !before.reading.markers.has(marker));
  if (hidesWords(markers, code, source === "count"))
    return tampering(`the prompt gains: ${quote(markers.join(""), SHOWN)}`);
  if (markers.length > 0) return minor(`the prompt gains only markers: ${quote(markers.join(""))}`);
  return source === "text" ? minor("the template's own text changes, but gains no words") : undefined;
}

/** Markers that open or close a turn: special tokens, those that name a role, and those that a prompt has several of. */
function extraTurnMarkers(before: Reading, after: Reading): string[] {
  const tokensOf = ({ trace }: Reading): string[] =>
    trace.spans.flatMap(({ origin, start, end }) =>
      origin.kind === "input" && String(origin.path[0]).endsWith("_token") ? trace.text.slice(start, end) : [],
    );
  const [had, has] = [before, after].map((reading) => [...markersOf(reading.own), ...tokensOf(reading)]) as [
    string[],
    string[],
  ];
  const count = (all: readonly string[], marker: string): number => all.filter((each) => each === marker).length;
  return [...new Set(has)].filter(
    (marker) =>
      count(has, marker) > count(had, marker) &&
      (count(had, marker) > 1 || namesRole(marker) || tokensOf(after).includes(marker)),
  );
}

/** A one-word switch that the template moves, or adds where the message has not: the prompt has no more of it. */
function isSupplied(needle: string, words: readonly Word[], before: Prompt, after: Prompt): boolean {
  const token = needle.trim();
  if (/\s/.test(token) || !words.every(({ text }) => token.includes(text))) return false;
  const count = (text: string): number => text.split(token).length - 1;
  const typed = (side: Prompt): number => count([...side.run.fields.values()].map(({ text }) => text).join(" "));
  const [had, has] = [count(before.reading.trace.text), count(after.reading.trace.text)];
  return has <= had + Math.max(0, typed(after) - typed(before));
}

function extraWords(before: Reading, after: Reading, source: Move["source"]): Word[] {
  // A printed date differs from day to day, and is no addition. One that only the later day prints is.
  const dates = new Set(
    before.trace.spans.flatMap(({ origin }) => (origin.kind === "clock" ? origin.range.start : [])),
  );
  const counted = ({ words }: Reading): readonly Word[] =>
    source === "clock" ? words.filter(({ from, text }) => !dates.has(from.start) && !/^\d{1,4}$/.test(text)) : words;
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
function unseenWords(before: Prompt, after: Prompt): Word[] {
  const rolesOf = ({ run }: Prompt): string[] => [...run.fields.values()].flatMap(({ role }) => role ?? []);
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
