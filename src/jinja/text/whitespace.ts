/** Python's `str.isspace`, which differs from JavaScript's `\s` on U+001C to U+001F, U+0085 and U+FEFF. */
export const SPACE = String.raw`[\t-\r\x1c-\x20\x85\xa0\u1680\u2000-\u200a\u2028\u2029\u202f\u205f\u3000]`;

const ONE_SPACE = new RegExp(SPACE);

export function isSpaceAt(text: string, index: number): boolean {
  const code = text.charCodeAt(index);
  return (code <= 0x20 || code >= 0x85) && (code === 0x20 || code === 0x0a || ONE_SPACE.test(text.charAt(index)));
}

/** The first offset from `start` that holds no whitespace. */
export function skipSpace(text: string, start = 0, end = text.length): number {
  let index = start;
  while (index < end && isSpaceAt(text, index)) index++;
  return index;
}

/** Where the whitespace before `end` begins. */
export function skipSpaceBack(text: string, end = text.length, start = 0): number {
  let index = end;
  while (index > start && isSpaceAt(text, index - 1)) index--;
  return index;
}

export function stripSpace(text: string): string {
  return text.slice(skipSpace(text), skipSpaceBack(text));
}
