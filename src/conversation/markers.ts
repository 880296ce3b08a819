/** The shapes that control tokens are given: `<|im_end|>`, `<end_of_turn>`, `</think>`, `[INST]`. */
export const MARKER = /<[^<>\s]{1,60}>|〈[^〈〉\s]{1,60}〉|\[\/?[A-Z][A-Z_]{2,40}\]/gu;

const ATOM = new RegExp(String.raw`${MARKER.source}|[\p{L}\p{N}_]+|[^]`, "gu");

export function markersOf(text: string): string[] {
  return text.match(MARKER) ?? [];
}

/** A marker with a bar, such as `<|end|>` or `<turn|>`, cannot be meant as XML or prose. */
export function isBarred(marker: string): boolean {
  return /^.\/?[|｜]\S*$|[|｜].$/u.test(marker) && !marker.includes("=");
}

/** Markers, words and single characters: the units in which a template's own text is compared. */
export function atomsOf(text: string): string[] {
  return text.match(ATOM) ?? [];
}

export function countAtom(text: string, atom: string): number {
  return atomsOf(text).filter((each) => each === atom).length;
}

/** The longest run of whole atoms that both start with. */
export function sharedStart(a: string, b: string): string {
  const others = atomsOf(b);
  const atoms = atomsOf(a);
  const end = atoms.findIndex((atom, index) => atom !== others[index]);
  return end === -1 ? a : atoms.slice(0, end).join("");
}

/** The atoms of `text` that `other` lacks, whitespace aside. */
export function atomsBeyond(text: string, other: string): string[] {
  const others = new Set(atomsOf(other));
  return atomsOf(text).filter((atom) => atom.trim() !== "" && !others.has(atom));
}
