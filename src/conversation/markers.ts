// Markers are told by their shape, since a template may come without a tokenizer.

/** Six words in brackets could be a sentence. */
const FEW_WORDS = String.raw`(?!(?:[^\p{L}\s<>〈〉[\]]*(?:\p{Lu}?\p{Ll}+(?!\p{Ll})|\p{L}+(?!\p{L}))){6})`;

/** The shapes that control tokens are given: `<|im_end|>`, `</think>`, `〈|EOS|〉`, `[INST]`. */
export const MARKER = new RegExp(
  String.raw`<${FEW_WORDS}[^<>\s]{1,40}>|〈${FEW_WORDS}[^〈〉\s]{1,40}〉|\[${FEW_WORDS}/?[A-Z][A-Z_]{2,30}\]`,
  "gu",
);

const ATOM = new RegExp(String.raw`${MARKER.source}|[\p{L}\p{N}_]+|[^]`, "gu");

export function markersOf(text: string): string[] {
  return text.match(MARKER) ?? [];
}

export const isMarker = (text: string): boolean => markersOf(text)[0] === text;

/** The same text with each marker blanked, so that offsets stay as they were. */
export function withoutMarkers(text: string): string {
  return text.replaceAll(MARKER, (marker) => " ".repeat(marker.length));
}

/** A marker that no HTML tag or shouted word looks like: `<|end|>`, `<end_of_turn>`, `[/INST]`, `[TOOL_CALLS]`. */
export function isUnmistakable(marker: string): boolean {
  return isBarred(marker) || /^(?:\[\/|.\/?[a-z]+_[a-z_]+.$)/i.test(marker);
}

/** A marker with a bar, such as `<|end|>` or `<turn|>`, cannot be meant as XML or prose. `<|>` is an operator. */
export function isBarred(marker: string): boolean {
  return /^.\/?[|｜]\S*$|[|｜].$/u.test(marker) && !/=|^.[|｜]+.$/u.test(marker);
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
