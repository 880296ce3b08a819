import type { Definition } from "./definition.ts";
import { NativeEncoder, type Encoder, type Match, type Recipe } from "./native.ts";
import { TableIndex, type Selection } from "./table-index.ts";
import { IrregularTables } from "./table-scanner.ts";

const BYTE_VALUES = 256;

interface Loaded {
  readonly native: NativeEncoder;
  readonly realId: (id: number) => number;
}

/** Undefined for a vocabulary that must be loaded whole. */
export function indexOf({ behaviour: { model, pipeline }, file }: Definition): TableIndex | undefined {
  const decorates = model["continuing_subword_prefix"] || model["end_of_word_suffix"];
  if (model["type"] !== "BPE" || decorates || model["dropout"]) return undefined;
  try {
    const index = new TableIndex(file.tables());
    // With `ignore_merges` a word is looked up as it is, so no character of it may be dropped or replaced.
    const byteLevel = JSON.stringify(pipeline["pre_tokenizer"] ?? null).includes('"type":"ByteLevel"');
    return !model["ignore_merges"] || (byteLevel && index.characterCount >= BYTE_VALUES) ? index : undefined;
  } catch (error) {
    if (error instanceof IrregularTables) return undefined;
    throw error;
  }
}

/**
 * Gives the library only the tokens that occur in the texts so far, and the merges among them. No other merge could
 * apply, so the ids are those of the whole vocabulary, for a small part of its loading time and memory.
 */
export class PartialEncoder implements Encoder {
  readonly size: number;
  readonly #recipe: Recipe;
  readonly #index: TableIndex;
  /** With no merges, it stops at the symbols that merging would start from. */
  readonly #alphabet: Loaded;
  readonly #selection: Selection;
  /** Undefined once the selection has outgrown it. */
  #current: Loaded | undefined;
  readonly #selecting = new Set<Promise<void>>();
  /** In entries loaded and characters spelt. Once that would have paid for the whole vocabulary, it is loaded. */
  #spent = 0;
  #whole: NativeEncoder | undefined;

  constructor(recipe: Recipe, index: TableIndex) {
    this.size = index.size;
    this.#recipe = recipe;
    this.#index = index;
    this.#selection = index.selection(recipe.tokens);
    this.#alphabet = this.#load(index.withSymbols(this.#selection), { merges: false });
  }

  async encode(text: string): Promise<Match[]> {
    this.#spent += text.length;
    if (this.#spent > this.#index.size + this.#index.mergeCount) {
      return (this.#whole ??= new NativeEncoder(this.#recipe, this.#index.wholeTables())).encode(text);
    }
    const selecting = this.#select(text);
    this.#selecting.add(selecting);
    await selecting.finally(() => this.#selecting.delete(selecting));
    // Texts that were asked for together share one load.
    if (!this.#current) await Promise.allSettled(this.#selecting);
    const { native, realId } = (this.#current ??= this.#load(this.#selection));
    return (await native.encode(text)).map(({ id, start, end }) => ({ id: realId(id), start, end }));
  }

  idOf(token: string): number | undefined {
    const id = this.#alphabet.native.idOf(token);
    return id === undefined ? undefined : this.#alphabet.realId(id);
  }

  tokenOf(id: number): string | undefined {
    return this.#index.tokenOf(id);
  }

  /** A post-processor holds its own ids, which are real ones. */
  prefixIds(): Promise<number[]> {
    return this.#alphabet.native.prefixIds();
  }

  async #select(text: string): Promise<void> {
    const spelt = await this.#alphabet.native.spell(text);
    if (this.#index.selectWithin(spelt, this.#selection)) this.#current = undefined;
  }

  #load(selection: Selection, options?: { merges: boolean }): Loaded {
    const { json, ids, length } = this.#index.tables(selection, options);
    this.#spent += length;
    const realId = (id: number): number => ids[id] ?? this.size + id - ids.length;
    return { native: new NativeEncoder(this.#recipe, json), realId };
  }
}
