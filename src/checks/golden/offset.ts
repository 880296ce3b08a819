import type { Tokenizer } from "../../model/tokenizer/tokenizer.ts";
import { firstDifference } from "../../probe/difference.ts";
import type { Answer } from "./golden.ts";

/** Where in the first one's text two answers part: by their texts, or where those agree, by their ids. */
export async function offsetOfDifference(
  { text = "", ids = [] }: Answer,
  other: Answer,
  tokenizer: Tokenizer | undefined,
): Promise<number> {
  if (other.text !== undefined && other.text !== text) return firstDifference(text, other.text);
  return (await tokenizer?.tokenize(text))?.[firstDifference(ids, other.ids ?? [])]?.start ?? text.length;
}
