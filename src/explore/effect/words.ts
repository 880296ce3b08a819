// Nothing here knows any word of any language.
import { isBarred, withoutMarkers } from "../../conversation/markers.ts";

/** Letters and digits of any script, pictures, and characters that print as nothing. */
export const WORD = /[\p{L}\p{N}\p{M}\p{So}\p{Cf}\p{Co}]+/gu;

/** A marker of letters alone is only a word in brackets, unless the template's code names it again, as its closing twin does. */
function isBracketedWord(marker: string, code: string): boolean {
  const inner = marker.slice(1, -1);
  if (!isBarred(marker) && /(?:\p{L}{2}[_-]\p{L}.*){3}/u.test(inner)) return true;
  return /^\p{L}{3,}$/u.test(inner) && code.split(inner).length <= 2;
}

/** More markers than this may spell a sentence. */
const MOST_MARKERS = 4;

/** Whether markers are words in disguise. */
export function hidesWords(markers: readonly string[], code: string, mayBeMany = false): boolean {
  return (
    (!mayBeMany && new Set(markers).size > MOST_MARKERS) || markers.some((marker) => isBracketedWord(marker, code))
  );
}

/** Scripts that put no space between words. */
const UNSPACED =
  /[\p{sc=Han}\p{sc=Hiragana}\p{sc=Katakana}\p{sc=Thai}\p{sc=Lao}\p{sc=Khmer}\p{sc=Myanmar}\p{sc=Tibetan}]/gu;

/** Keys and code have words too, but not one after another. */
export function isPhrase(text: string, words = 2): boolean {
  const bare = withoutMarkers(text);
  const joints = bare.match(/[\p{L}\p{M}][,.:;!]?[ \n_-](?=\p{L})/gu)?.length ?? 0;
  return joints >= words - 1 || (bare.match(UNSPACED)?.length ?? 0) >= 2 * (words - 1);
}

/** Text that opens and closes with punctuation, as the delimiters of reasoning do. */
export function isDelimiter(text: string): boolean {
  return /^[\p{P}\p{S}].*[\p{P}\p{S}]$/su.test(text.trim());
}

export const wordsOf = (text: string): string[] => withoutMarkers(text).match(WORD) ?? [];

/** What a text that a template looks for is to a reader. */
export type Needle = "blank" | "punctuation" | "marker" | "switch" | "words";

const SWITCH = /^\/[\w-]+$/;
/** The start of a marker, a fence or a heading, or a sentinel such as the one with which transformers ends a prefill. */
const MARKUP = /^(?:[<〈]|```|##|[A-Z]+(?:_[A-Z]+){2,}$)/;

export function needleOf(text: string): Needle {
  const trimmed = text.trim();
  if (trimmed === "") return "blank";
  if (trimmed.search(WORD) === -1) return "punctuation";
  if (SWITCH.test(trimmed)) return "switch";
  const isLabel = trimmed.endsWith(":") && isRole(trimmed.slice(0, -1));
  return isLabel || MARKUP.test(trimmed) || (isDelimiter(trimmed) && !/^(?:[("'*]|\[\p{Ll}+\]$)/u.test(trimmed))
    ? "marker"
    : "words";
}

/** The roles of requests, and what formats call them. */
const ROLES =
  /^(?:system|developer|user|human|assistant|model|chatbot|tools?|ipython|function|observation|environment)$/i;

export const isRole = (word: string): boolean => ROLES.test(word);

export const namesRole = (marker: string): boolean => isRole(marker.replaceAll(/\P{L}/gu, ""));

export const isSentence = (text: string): boolean =>
  /\p{L} \p{L}+(?:[.!?](?:\s|$)|,? \p{L})/u.test(withoutMarkers(text)) || (text.match(UNSPACED)?.length ?? 0) >= 4;
