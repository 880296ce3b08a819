/** A seeded generator of numbers from 0 up to 1. */
export function seeded(seed) {
  let state = seed;
  return () => (state = (Math.imul(state, 1664525) + 1013904223) >>> 0) / 2 ** 32;
}

/** One of each kind that a pre-tokenizer may tell apart. The last three are new in Unicode 16. */
export const ATOMS = [
  ..."aAstTSZ_'/.,!(~$|`<-@#0179",
  ..."   \n\n\r\t\v\u001c\u0085\u00a0\u3000\u200d\uFEFF",
  ..."  |'s|'T|'re|'Ve|'ll|'d|'M|123|ab|Ab".split("|"),
  ..."éÉяЯǅʰ中文のカ。，…한กิ่\u0301\u093f٣²Ⅷ€😀▁𠀀ſ",
  ..."\u1c89\u{1fae9}\u{10d40}",
];

/** Random strings of `atoms`. */
export function hardTexts(count, atoms = ATOMS, random = seeded(1)) {
  const atom = () => atoms[Math.floor(random() * atoms.length)];
  return Array.from({ length: count }, () => Array.from({ length: 1 + Math.floor(random() * 9) }, atom).join(""));
}
