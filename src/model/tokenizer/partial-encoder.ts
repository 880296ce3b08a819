import type { Definition } from "./definition.ts";
import { matchesOf, NativeEncoder, type Encoder, type Match, type Recipe } from "./native.ts";
import { TableIndex, type Selection } from "./table-index.ts";
import { perContent } from "../content.ts";
import { Recent } from "./recent.ts";
import { scanned } from "./scan-thread.ts";
import type { TokenRule } from "./settings.ts";
import { UnseenTokens } from "./unseen-tokens.ts";

const BYTE_TOKENS = Array.from({ length: 256 }, (_, byte) => `<0x${byte.toString(16).toUpperCase().padStart(2, "0")}>`);

/** Half of a surrogate pair, which no token holds. */
const BETWEEN = "\ud800";
/** In characters. */
const MOST_REMEMBERED = 200_000;

interface Loaded {
  readonly native: NativeEncoder;
  /** By the library's own id: the real id, and the token unless it is an added one. */
  readonly ids: readonly number[];
  readonly tokens: readonly string[];
}

const indexOfTables = perContent(async (tables) => {
  const scan = await scanned(tables);
  return scan && new TableIndex(tables, scan);
});

/** Undefined for a vocabulary that must be loaded whole. */
export async function indexOf({ behaviour: { model, pipeline }, tables }: Definition): Promise<TableIndex | undefined> {
  const decorates = model["continuing_subword_prefix"] || model["end_of_word_suffix"];
  if (model["type"] !== "BPE" || decorates || model["dropout"]) return undefined;
  const index = await indexOfTables(tables());
  if (!index || !model["ignore_merges"]) return index;
  // With `ignore_merges` a word is looked up as it is, so no character of it may be dropped or replaced.
  const byteLevel = JSON.stringify(pipeline["pre_tokenizer"] ?? null).includes('"type":"ByteLevel"');
  return byteLevel && index.characters.length >= BYTE_TOKENS.length ? index : undefined;
}

/**
 * Gives the library only the tokens that occur in the texts so far, and the merges among them. No other merge could
 * apply, so the ids are those of the whole vocabulary, for a small part of its loading time and memory.
 */
export class PartialEncoder implements Encoder {
  readonly size: number;
  readonly #recipe: Recipe;
  readonly #partialRecipe: () => Recipe;
  readonly #index: TableIndex;
  readonly #addedIds: ReadonlyMap<string, number>;
  readonly #selection: Selection;
  readonly #unseen: UnseenTokens;
  readonly #searched = new Recent<true>(MOST_REMEMBERED);
  /** Undefined once the selection has outgrown it. */
  #current: Loaded | undefined;
  readonly #attempts = new Set<Promise<unknown>>();
  /** Entries loaded so far. Once they would have paid for the whole vocabulary, it is loaded. */
  #spent = 0;
  #whole: NativeEncoder | undefined;

  constructor(recipeWith: (added: readonly TokenRule[]) => Recipe, added: readonly TokenRule[], index: TableIndex) {
    const recipe = recipeWith(added);
    const unseen = (this.#unseen = new UnseenTokens(added));
    this.#partialRecipe = () => recipeWith(added.filter(({ content }) => !unseen.has(content)));
    this.size = index.size;
    this.#recipe = recipe;
    this.#index = index;
    let next = index.size;
    this.#addedIds = new Map(recipe.added.map((token) => [token, index.idOf(token) ?? next++]));
    // Whatever a text holds must show in its tokens: as bytes, or else as characters.
    const { unk_token: unknown, byte_fallback: fallsBack } = recipe.model;
    const showsBytes = fallsBack && BYTE_TOKENS.every((token) => index.idOf(token) !== undefined);
    const symbols = [...BYTE_TOKENS, ...(typeof unknown === "string" ? [unknown] : [])];
    this.#selection = index.selection(symbols, showsBytes ? [] : index.characters);
  }

  async encode(text: string): Promise<Match[]> {
    if (this.#spent > this.#index.size + this.#index.mergeCount) {
      return (this.#whole ??= new NativeEncoder(this.#recipe, this.#index.wholeTables())).encode(text);
    }
    const attempt = this.#attempt(text);
    this.#attempts.add(attempt);
    const matches = await attempt.finally(() => this.#attempts.delete(attempt));
    if (matches) return matches;
    // Texts that were asked for together share the next load.
    await Promise.allSettled(this.#attempts);
    return this.encode(text);
  }

  async ids(text: string): Promise<number[]> {
    return this.#whole ? this.#whole.ids(text) : (await this.encode(text)).map(({ id }) => id);
  }

  idOf(token: string): number | undefined {
    return this.#addedIds.get(token) ?? this.#index.idOf(token);
  }

  tokenOf(id: number): string | undefined {
    return this.#index.tokenOf(id);
  }

  /** A post-processor holds its own ids, which are real ones. */
  prefixIds(): Promise<number[]> {
    return this.#loaded().native.prefixIds();
  }

  /** Undefined if the text may hold a token that was not loaded. Merging changes no spelling, so its tokens tell. */
  async #attempt(text: string): Promise<Match[] | undefined> {
    if (this.#unseen.see(text)) this.#current = undefined;
    // Texts that were asked for together are all seen before the load.
    await Promise.resolve();
    const loaded = this.#loaded();
    const encoding = await loaded.native.encoding(text);
    const ids = encoding.getIds();
    const spelt = ids.map((id) => loaded.tokens[id] ?? BETWEEN).join("");
    for (const stretch of spelt.split(BETWEEN)) this.#select(stretch);
    if (this.#current !== loaded) return undefined;
    return matchesOf(
      text,
      ids.map((id) => loaded.ids[id] ?? id),
      encoding,
    );
  }

  /** No token spans an added one, and prompts repeat most of what lies between them. */
  #select(stretch: string): void {
    if (this.#searched.get(stretch)) return;
    this.#searched.set(stretch, true);
    for (const form of new Set([stretch, withBytesDecoded(stretch)]))
      if (this.#index.selectWithin(form, this.#selection)) this.#current = undefined;
  }

  #loaded(): Loaded {
    if (this.#current) return this.#current;
    const { json, ids, tokens, mergeCount } = this.#index.tables(this.#selection);
    // The library numbers the added tokens that the tables lack after the rest, in their order.
    const present = new Set(tokens);
    for (const [token, id] of this.#addedIds) if (!present.has(token) && !this.#unseen.has(token)) ids.push(id);
    this.#spent += ids.length + mergeCount;
    return (this.#current = { native: new NativeEncoder(this.#partialRecipe(), json), ids, tokens });
  }
}

function withBytesDecoded(spelt: string): string {
  return spelt.replaceAll(/(?:<0x[0-9A-F]{2}>)+/g, (run) =>
    Buffer.from(run.replaceAll(/<0x|>/g, ""), "hex").toString(),
  );
}
