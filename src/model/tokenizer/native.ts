import { createRequire } from "node:module";
import type * as Library from "tokenizers";
import { ChatgateError, messageOf } from "../../chat/errors.ts";
import type { Range } from "../../jinja/syntax/ast.ts";
import type { Behaviour } from "./definition.ts";
import type { TokenRule } from "./settings.ts";
import { aroundTables } from "./tokenizer-file.ts";

export interface Match extends Range {
  readonly id: number;
}

/** What the library is given besides the tables. */
export interface Recipe {
  /** The text of a tokenizer.json before and after its tables. */
  readonly around: readonly [string, string];
  /** The tokens that it names, which any part of the vocabulary must keep. */
  readonly tokens: readonly string[];
  /** The file to blame. */
  readonly where: string;
}

export function recipeOf({ pipeline, model }: Behaviour, added: readonly TokenRule[], where: string): Recipe {
  // The library numbers added tokens itself, though it wants the field.
  const around = aroundTables({ ...pipeline, added_tokens: added.map((token) => ({ id: 0, ...token })) }, model);
  const tokens = [...added.map(({ content }) => content), model["unk_token"]].filter(
    (token) => typeof token === "string",
  );
  return { around, tokens, where };
}

export interface Encoder {
  /** Of the vocabulary, without the tokens that are added after it. */
  readonly size: number;
  encode(text: string): Promise<Match[]>;
  /** For an added token or one character. */
  idOf(token: string): number | undefined;
  /** For an id below `size`. */
  tokenOf(id: number): string | undefined;
  /** What the post-processor puts before a text. */
  prefixIds(): Promise<number[]>;
}

/** Hugging Face's tokenizer, loaded with `tables`. */
export class NativeEncoder implements Encoder {
  readonly size: number;
  readonly #native: Library.Tokenizer;

  constructor({ around: [before, after], where }: Recipe, tables: string) {
    const { Tokenizer } = createRequire(import.meta.url)("tokenizers") as typeof Library;
    try {
      this.#native = Tokenizer.fromString(before + tables + after);
    } catch (error) {
      const cause = messageOf(error).replace(/ at line \d+ column \d+/, "");
      throw new ChatgateError(`${where} is truncated or damaged (${cause}). Fetch it again.`);
    }
    this.size = this.#native.getVocabSize(false);
  }

  /** The library counts code points; the ranges given here count UTF-16 units. */
  async encode(text: string): Promise<Match[]> {
    const encoding = await this.#native.encode(text, null, { addSpecialTokens: false });
    const starts = [0];
    let offset = 0;
    for (const character of text) starts.push((offset += character.length));
    const offsets = encoding.getOffsets();
    return encoding.getIds().map((id, index) => {
      const [start = 0, end = 0] = offsets[index] ?? [];
      return { id, start: starts[start] ?? offset, end: starts[end] ?? offset };
    });
  }

  /** The text as the vocabulary spells it. */
  async spell(text: string): Promise<string> {
    return (await this.#native.encode(text, null, { addSpecialTokens: false })).getTokens().join("");
  }

  idOf(token: string): number | undefined {
    return this.#native.tokenToId(token) ?? undefined;
  }

  tokenOf(id: number): string | undefined {
    return this.#native.idToToken(id) ?? undefined;
  }

  async prefixIds(): Promise<number[]> {
    const encoding = await this.#native.encode("a", null, { addSpecialTokens: true });
    const first = encoding.getSpecialTokensMask().indexOf(0);
    return encoding.getIds().slice(0, first === -1 ? undefined : first);
  }
}
