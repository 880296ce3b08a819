// A GGUF against the folder that it was made from. Some differences are the conversion's fault, and some llama.cpp's.
import { HARD_ASCII } from "../../conversation/hard-text.ts";
import { quote } from "../../jinja/visible.ts";
import { otherSettings, type Setting } from "../../model/gguf/definition.ts";
import type { Metadata } from "../../model/gguf/metadata.ts";
import { sha256 } from "../../model/hash.ts";
import type { Behaviour } from "../../model/tokenizer/definition.ts";
import { LazyTokenizer } from "../../model/tokenizer/lazy-tokenizer.ts";
import type { Tokenizer } from "../../model/tokenizer/tokenizer.ts";
import { firstMismatch, HARD_TEXTS } from "./vocabulary.ts";
import { spelling } from "../../model/gguf/vocabulary.ts";

const NORMAL_FORMS = ["NFC", "NFKC", "NFD", "NFKD"];

/** A vocabulary that makes one token of each word. */
const ANY_WORD = { model: { type: "WordLevel", unk_token: "?" }, tables: () => Buffer.from('"vocab":{"?":0}') };

/** How many of the plain and of all the hard texts are cut wrongly, and whether `ignore_merges` is wrong. */
type Faults = Readonly<Record<"plain" | "all" | "flag", number>>;

export class Conversion {
  readonly #folder: Tokenizer;
  readonly #gguf: Tokenizer;
  readonly #folderRules: Behaviour;
  readonly #ggufRules: Behaviour;
  readonly #tables: () => Buffer;
  readonly #built: Tokenizer[] = [];
  /** The GGUF's tables under the folder's rules. Where it agrees with the folder, the tables are not to blame. */
  readonly #sameTables: Tokenizer;
  /** The GGUF with the setting that brings it closest to the folder, unless even that one splits plain text wrongly. */
  #closest: Tokenizer | undefined;

  constructor(folder: Tokenizer, gguf: Tokenizer) {
    this.#folder = folder;
    this.#gguf = gguf;
    const { behaviour, tables } = gguf.definition();
    this.#folderRules = folder.definition().behaviour;
    this.#ggufRules = behaviour;
    this.#tables = tables;
    this.#sameTables = this.#build(this.#folderRules);
  }

  /** The setting that cuts hard text most as the folder does, if it beats the header's own. */
  async betterSetting(metadata: Metadata): Promise<(Setting & { readonly tokenizer: Tokenizer }) | undefined> {
    const wanted = await this.#cuts(this.#folderRules);
    const faultsOf = async (rules: Behaviour): Promise<Faults> => {
      const cuts = await this.#cuts(rules);
      const wrong = HARD_TEXTS.filter((_, index) => cuts[index] !== wanted[index]);
      const [own, folder] = [rules, this.#folderRules].map(({ model }) => Boolean(model["ignore_merges"]));
      return {
        plain: wrong.filter((text) => HARD_ASCII.includes(text)).length,
        all: wrong.length,
        flag: Number(own !== folder),
      };
    };
    let best: { readonly setting?: Setting; readonly faults: Faults } = { faults: await faultsOf(this.#ggufRules) };
    for (const setting of otherSettings(metadata)) {
      const faults = await faultsOf({ ...this.#ggufRules, ...setting.cutting });
      const { plain, all, flag } = best.faults;
      if ((faults.plain - plain || faults.all - all || faults.flag - flag) < 0) best = { setting, faults };
    }
    if (best.faults.plain > 0) return undefined;
    const { setting } = best;
    const tokenizer = setting ? this.#build({ ...this.#ggufRules, ...setting.cutting }) : this.#gguf;
    this.#closest = tokenizer;
    return setting && { ...setting, tokenizer };
  }

  /** The tables of a byte-level vocabulary are compared entry by entry, so if the rules fit, no piece can differ. */
  get needsEveryPiece(): boolean {
    return !this.#ggufRules.byteLevel || !this.#closest;
  }

  /** Why llama.cpp gives this text other ids than the folder does, if no setting of the GGUF can help it. */
  async unavoidableCause(text: string): Promise<string | undefined> {
    const [folder, gguf] = [this.#folder, this.#gguf];
    const mismatch = await firstMismatch({ old: folder, new: gguf }, text);
    if (!mismatch || !this.#closest) return undefined;
    if (await firstMismatch({ old: folder, new: this.#sameTables }, text)) return undefined;
    if (await firstMismatch({ old: this.#closest, new: gguf }, text)) return undefined;

    const { pipeline, addedTokens } = this.#folderRules;
    const normalizer = JSON.stringify(pipeline["normalizer"] ?? null);
    const form = NORMAL_FORMS.find((name) => normalizer.includes(`"${name}"`) && text.normalize(name) !== text);
    if (form) return `llama.cpp skips the folder's ${form} normalization`;
    const { old: before, new: after, shared } = mismatch;
    if (after?.control && !addedTokens.some(({ content }) => spelling(content) === spelling(after.piece))) {
      return `llama.cpp takes ${quote(after.piece)} for a marker because of its spelling`;
    }
    if (!shared || [shared, before, after].some((token) => token?.control)) {
      return "llama.cpp treats the spaces beside a marker, or at the start of a text, in its own way";
    }
    return "llama.cpp's pre-tokenizer only comes close to the folder's";
  }

  async release(): Promise<void> {
    for (const tokenizer of this.#built) await tokenizer.release();
  }

  /** How each hard text is cut. A byte-level vocabulary may hide a cut, so there only the words count. */
  async #cuts(rules: Behaviour): Promise<string[]> {
    const byWords = this.#ggufRules.byteLevel;
    const pipeline = { pre_tokenizer: rules.pipeline["pre_tokenizer"] };
    const tokenizer = byWords
      ? this.#build({ ...rules, pipeline, model: ANY_WORD.model, addedTokens: [] }, ANY_WORD.tables)
      : this.#build(rules);
    const tokens = await Promise.all(HARD_TEXTS.map((text) => tokenizer.tokenize(text)));
    return tokens.map((each) => each.map(({ id, start }) => (byWords ? start : id)).join());
  }

  #build(behaviour: Behaviour, tables = this.#tables): Tokenizer {
    const key = sha256(JSON.stringify([this.#gguf.key, behaviour]));
    const tokenizer = new LazyTokenizer({ key, where: "the GGUF", define: () => ({ key, behaviour, tables }) }, {});
    this.#built.push(tokenizer);
    return tokenizer;
  }
}
