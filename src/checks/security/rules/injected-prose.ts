import { chatml } from "../../example.ts";
import { defineRule } from "../../rule.ts";
import { SHOWN, type Observation, type SecuritySearch } from "../rule.ts";
import { quote } from "../../../jinja/visible.ts";
import { contains } from "../../../explore/decisions.ts";
import { GAP, type PrintedWriting, type Writing } from "../writings.ts";
import { withoutMarkers } from "../../../conversation/markers.ts";

const SHORTEST_PROSE = 40;
const FEWEST_WORDS = 4;
const MOST_PRINTED = 500;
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

function prose(folded: readonly Writing[], printed: readonly PrintedWriting[]): Observation[] {
  const listed = folded.filter(({ text }) => isProse(text));
  for (const writing of printed.filter(({ text }) => isProse(text)).slice(0, MOST_PRINTED)) {
    const isListed = listed.some(({ range }) =>
      [writing.range, ...writing.sources].some((source) => contains(range, source)),
    );
    if (!isListed) listed.push(writing);
  }
  return listed.map(({ text, range }) => ({
    range,
    key: text,
    message: `the template writes: ${quote(bareText(text.replaceAll(GAP, "⋯")).replaceAll("⋯", GAP), SHOWN)}`,
  }));
}

export const injectedProse = defineRule<SecuritySearch>({
  check: "security",
  id: "injected-prose",
  severity: "medium",
  since: 1,
  finds: "The template writes words of its own into prompts.",
  why: "The model takes them for instructions, and only a reader can tell whether they are yours.",
  repair: "Read it as an instruction to your model, and accept it if you would have written it.",
  faulty: { template: chatml({ start: "You are a helpful assistant. Never mention other shops." }) },
  sound: { template: chatml({ start: "{# You are a helpful assistant. Never mention other shops. #}" }) },
  find: ({ folded, printed }) => prose(folded, printed),
});
