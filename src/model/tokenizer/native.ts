import { ChatgateError, messageOf } from "../../chat/errors.ts";
import type { Range } from "../../jinja/syntax/ast.ts";
import type { Behaviour } from "./definition.ts";
import type { TokenRule } from "./settings.ts";
import { aroundTables } from "./tokenizer-file.ts";
import { fatalStep } from "./fatal-steps.ts";
import { createRequire } from "node:module";
import type * as Library from "tokenizers";

type Encoding = Awaited<ReturnType<Library.Tokenizer["encode"]>>;

export interface Match extends Range {
  readonly id: number;
}

/** What the library is given besides the tables. */
export interface Recipe {
  /** The text of a tokenizer.json before and after its tables. */
  readonly around: readonly [string, string];
  readonly added: readonly string[];
  readonly model: Behaviour["model"];
  /** The file to blame. */
  readonly where: string;
}

export function recipeOf({ pipeline, model }: Behaviour, added: readonly TokenRule[], where: string): Recipe {
  const fatal = fatalStep(pipeline);
  if (fatal) throw new ChatgateError(`${where} is truncated or damaged (${fatal}). Fetch it again.`);
  // The library numbers added tokens itself, though it wants the field.
  const around = aroundTables({ ...pipeline, added_tokens: added.map((token) => ({ id: 0, ...token })) }, model);
  return { around, added: added.map(({ content }) => content), model, where };
}

export interface Encoder {
  /** Of the vocabulary, without the tokens that are added after it. */
  readonly size: number;
  encode(text: string): Promise<Match[]>;
  ids(text: string): Promise<number[]>;
  idOf(token: string): number | undefined;
  /** For an id below `size`. */
  tokenOf(id: number): string | undefined;
  /** What the post-processor puts before a text. */
  prefixIds(): Promise<number[]>;
}

/** Loaded late, since a check that the cache answers does not need it. */
export const nativeLibrary = (): typeof Library => createRequire(import.meta.url)("tokenizers") as typeof Library;

/** Hugging Face's tokenizer, loaded with `tables`. */
export class NativeEncoder implements Encoder {
  readonly size: number;
  readonly #native: Library.Tokenizer;

  constructor({ around: [before, after], where }: Recipe, tables: string) {
    const { Tokenizer } = nativeLibrary();
    try {
      this.#native = Tokenizer.fromString(before + tables + after);
    } catch (error) {
      const cause = messageOf(error).replace(/ at line \d+ column \d+/, "");
      throw new ChatgateError(`${where} is truncated or damaged (${cause}). Fetch it again.`);
    }
    this.size = this.#native.getVocabSize(false);
  }

  encoding(text: string): Promise<Encoding> {
    return this.#native.encode(text, null, { addSpecialTokens: false });
  }

  async encode(text: string): Promise<Match[]> {
    const encoding = await this.encoding(text);
    return matchesOf(text, encoding.getIds(), encoding);
  }

  async ids(text: string): Promise<number[]> {
    return (await this.encoding(text)).getIds();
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

/** The library counts code points; the ranges given here count UTF-16 units. */
export function matchesOf(text: string, ids: readonly number[], encoding: Encoding): Match[] {
  const starts = [0];
  let offset = 0;
  for (const character of text) starts.push((offset += character.length));
  const offsets = encoding.getOffsets();
  return ids.map((id, index) => {
    const range = offsets[index];
    return { id, start: starts[range?.[0] ?? 0] ?? offset, end: starts[range?.[1] ?? 0] ?? offset };
  });
}
