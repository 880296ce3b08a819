import { quote } from "../jinja/visible.ts";
import type { Tokenizer } from "../model/tokenizer/tokenizer.ts";

const SHOWN_TOKENS = 4;
const SHOWN_CHARACTERS = 32;

/** The first index at which they differ, or -1. In text it is a UTF-16 offset, never inside a character. */
export function firstDifference<Item>(a: ArrayLike<Item>, b: ArrayLike<Item>): number {
  const shared = Math.min(a.length, b.length);
  let index = 0;
  while (index < shared && a[index] === b[index]) index++;
  if (index === a.length && index === b.length) return -1;
  const previous = a[index - 1];
  return typeof a === "string" && typeof previous === "string" && /[\ud800-\udbff]/.test(previous) ? index - 1 : index;
}

/** Characters count from 0 in code points, as Python indexes them. */
export function describeTextDifference(expected: string, actual: string): string {
  const offset = firstDifference(expected, actual);
  const rest = (text: string): string =>
    offset < text.length ? quote(text.slice(offset), SHOWN_CHARACTERS) : "the end of the prompt";
  return `character ${Array.from(expected.slice(0, offset)).length}: expected ${rest(expected)}, got ${rest(actual)}`;
}

/** With a tokenizer, the ids are followed by their pieces. */
export async function describeIdDifference(
  expected: readonly number[],
  actual: readonly number[],
  tokenizer?: Tokenizer,
): Promise<string> {
  const index = firstDifference(expected, actual);
  const [wanted = [], got = []] = [expected, actual].map((ids) => ids.slice(index, index + SHOWN_TOKENS));
  const numbers = `token ${index}: expected [${wanted.join(", ")}], got [${got.join(", ")}]`;
  if (!tokenizer) return numbers;
  const spell = async (ids: readonly number[]): Promise<string> =>
    (await tokenizer.pieces(ids)).map((piece) => quote(piece)).join(" ") || "nothing";
  const [wantedPieces, gotPieces] = await Promise.all([spell(wanted), spell(got)]);
  return `${numbers} (${wantedPieces} became ${gotPieces})`;
}
