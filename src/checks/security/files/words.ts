/** The last three are how vocabularies spell a space and a line end. */
const SPACING = /[\s▁ĠĊ]/gu;
/** Signs that change an amount or a comparison always count. Punctuation counts inside a word, where it tells one address or amount from another. */
const KEPT = /[\p{L}\p{N}\p{Sc}=%]+|(?<=[\p{L}\p{N}])[.,:/@-](?=[\p{L}\p{N}])/gu;

/** Invisible copies of ASCII, which models read. */
const TAG = /[\u{E0020}-\u{E007E}]/gu;
const untagged = (tag: string): string => String.fromCharCode((tag.codePointAt(0) ?? 0) & 0x7f);

/** What a text says, less the case, accents, spacing and compatibility forms that real tokenizers fold. */
export function wordsOf(text: string): string {
  const folded = text.replaceAll(TAG, untagged).replaceAll(SPACING, "").normalize("NFKD").toLowerCase().toUpperCase();
  return folded.replaceAll(/\p{M}/gu, "").match(KEPT)?.join("") ?? "";
}

const BRACKETED = /<[^<>]*>|〈[^〈〉]*〉|\[[^[\]]*\]/gu;
const PROSE = /^[\p{L}\p{M}\p{N}\s▁.,;!?'’"$%/@-]+$/u;
const TWO_WORDS = /\p{L}[\p{N}.,;:!?]*[\s▁Ġ]+\p{L}/u;

export const isPhrase = (token: string): boolean => TWO_WORDS.test(token.replaceAll(BRACKETED, "|"));

/** As a special token, even one letter or a number is taken out of what people write. */
export const isOrdinary = (token: string): boolean => isProse(token) || /^[\s▁]?[\p{L}\p{N}]+$/u.test(token);

/** Whether people would write this token as words, unlike `<|end|>`, `eng_Latn`, `PI:URL` or a single letter. */
export function isProse(token: string): boolean {
  const text = token.replaceAll("://", "/");
  return isPhrase(token) || (PROSE.test(text) && /\p{L}\p{M}*\p{L}/u.test(text));
}
