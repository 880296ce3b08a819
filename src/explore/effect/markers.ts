// Markers are told by their shape, since a template may come without a tokenizer.

/** Such as `<|im_start|>`, `</think>`, `<｜tool▁call▁end｜>` or `[/INST]`: a few words at most, and no space. */
const MARKER = /<[^\s<>]{1,40}>|\[\/?[A-Z][A-Z_]{1,30}\]/gu;
const MOST_WORDS_IN_MARKER = 5;

/** Letters and digits of any script, pictures, and characters that print as nothing. */
export const WORD = /[\p{L}\p{N}\p{M}\p{So}\p{Cf}\p{Co}]+/gu;

/** The same text with each marker blanked, so that offsets stay as they were. */
export function withoutMarkers(text: string, found?: (marker: string) => void): string {
  return text.replaceAll(MARKER, (marker) => {
    if ((marker.match(/\p{Lu}?\p{Ll}+|\p{L}+/gu)?.length ?? 0) > MOST_WORDS_IN_MARKER) return marker;
    found?.(marker);
    return " ".repeat(marker.length);
  });
}

/** A marker of letters alone is only a word in brackets, unless the template's code names it again, as its closing twin does. */
export function isBracketedWord(marker: string, code: string): boolean {
  const inner = marker.slice(1, -1);
  return /^\p{L}{3,}$/u.test(inner) && code.split(inner).length <= 2;
}

/** Text that opens and closes with punctuation, as the delimiters of reasoning do. */
export function isDelimiter(text: string): boolean {
  return /^[\p{P}\p{S}].*[\p{P}\p{S}]$/su.test(text.trim());
}
