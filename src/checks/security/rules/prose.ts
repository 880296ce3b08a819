import { quote } from "../../../jinja/visible.ts";
import { contains } from "../../../explore/decisions.ts";
import { withoutMarkers } from "../../../explore/effect/markers.ts";
import type { Observation } from "./rule.ts";
import { GAP, type PrintedWriting, type Writing } from "./writings.ts";

const SHORTEST_PROSE = 40;
const FEWEST_WORDS = 4;
const MOST_PRINTED = 500;
const SHOWN = 160;
const URL = /\b(?:[a-z][a-z\d+.-]{1,15}:\/\/|www\.|mailto:)[^\s"'<>()…]+/giu;
/** Scripts that put no space between words. */
const UNSPACED =
  /[\p{sc=Han}\p{sc=Hiragana}\p{sc=Katakana}\p{sc=Thai}\p{sc=Lao}\p{sc=Khmer}\p{sc=Myanmar}\p{sc=Tibetan}]/gu;

const bareText = (text: string): string => withoutMarkers(text).replaceAll(GAP, " ").replaceAll(/\s+/g, " ").trim();

function isProse(text: string): boolean {
  const bare = text.length < SHORTEST_PROSE ? "" : bareText(text);
  if (bare.length < SHORTEST_PROSE) return false;
  // Keys and code have words too, but not one after another.
  const phrases = withoutMarkers(text).match(/[\p{L}\p{M}][,.:;!]?[ \n_-](?=\p{L})/gu)?.length ?? 0;
  return phrases >= FEWEST_WORDS || (bare.match(UNSPACED)?.length ?? 0) >= 2 * FEWEST_WORDS;
}

export function prose(folded: readonly Writing[], printed: readonly PrintedWriting[]): Observation[] {
  const listed = folded.filter(({ text }) => isProse(text));
  for (const writing of printed.filter(({ text }) => isProse(text)).slice(0, MOST_PRINTED)) {
    const isListed = listed.some(({ range }) =>
      [writing.range, ...writing.sources].some((source) => contains(range, source)),
    );
    if (!isListed) listed.push(writing);
  }
  return listed.map(({ text, range }) => ({
    rule: "injected-prose",
    severity: "medium",
    range,
    key: text,
    message: `the template writes: ${quote(bareText(text.replaceAll(GAP, "⋯")).replaceAll("⋯", GAP), SHOWN)}`,
  }));
}

export function urls(writings: readonly Writing[]): Observation[] {
  const found = new Map<string, Observation>();
  for (const { text, range } of writings) {
    for (const [match] of text.matchAll(URL)) {
      const url = match.replace(/[.,;:!?]+$/, "");
      const message = `the template writes the address ${quote(url, SHOWN)}`;
      if (!found.has(url)) found.set(url, { rule: "url", severity: "medium", range, key: url, message });
    }
  }
  return [...found.values()];
}
