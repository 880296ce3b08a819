import { createRequire } from "node:module";
import type * as Library from "tokenizers";
import { ChatgateError, messageOf } from "../../chat/errors.ts";
import type { Range } from "../../jinja/syntax/ast.ts";
import type { Definition } from "./definition.ts";
import type { TokenRule } from "./settings.ts";
import { joinTokenizerFile } from "./tokenizer-file.ts";

export interface Match extends Range {
  readonly id: number;
}

export type NativeTokenizer = Library.Tokenizer;

export function loadNative(
  { behaviour, file }: Definition,
  tokens: readonly TokenRule[],
  where: string,
): NativeTokenizer {
  const { Tokenizer } = createRequire(import.meta.url)("tokenizers") as typeof Library;
  // The library numbers added tokens itself, though it wants the field.
  const pipeline = { ...behaviour.pipeline, added_tokens: tokens.map((token) => ({ id: 0, ...token })) };
  try {
    return Tokenizer.fromString(joinTokenizerFile(pipeline, behaviour.model, file.tables()));
  } catch (error) {
    const cause = messageOf(error).replace(/ at line \d+ column \d+/, "");
    throw new ChatgateError(`${where} is truncated or damaged (${cause}). Fetch it again.`);
  }
}

/** The library counts code points; the ranges given here count UTF-16 units. */
export async function encodeNative(native: NativeTokenizer, text: string): Promise<Match[]> {
  const encoding = await native.encode(text, null, { addSpecialTokens: false });
  const starts = [0];
  let offset = 0;
  for (const character of text) starts.push((offset += character.length));
  const offsets = encoding.getOffsets();
  return encoding.getIds().map((id, index) => {
    const [start = 0, end = 0] = offsets[index] ?? [];
    return { id, start: starts[start] ?? offset, end: starts[end] ?? offset };
  });
}
