import { anyOf, cuttingTokens, wordEnds } from "./boundaries.ts";
import type { Definition } from "./definition.ts";
import { Recent } from "./recent.ts";
import type { Tokenizer } from "./tokenizer.ts";
import { availableParallelism } from "node:os";

/** The library takes hundreds of bytes for each character that it encodes. */
export const LONGEST_PIECE = 100_000;
const CALL_LENGTH = 8000;
const REMEMBERED = 12_000_000;
/** A word is encoded after this, so that it is not taken for the start of a text. */
const GUARD = "a";
/** Marks a piece that opens a text, and so must be encoded alone. */
const ALONE = "\0";

export interface Encoded {
  /** Of all the stretches, one after the other. */
  readonly ids: Uint32Array<ArrayBuffer>;
  readonly lengths: readonly number[];
  /** Some run of text has been cut by force, where its count may be off by a token or two. */
  readonly forced: boolean;
}

type IdsOf = (text: string) => Promise<number[]>;

/** Encodes stretches word by word where the vocabulary allows, and no word twice. One call must end before the next. */
export class WordEncoder {
  readonly #ids: IdsOf;
  readonly #opensWithCut: RegExp;
  readonly #cutIds: ReadonlySet<number>;
  readonly #guard: string;
  readonly #guardLength: number;
  readonly #wordEnds: Uint8Array | undefined;
  readonly #pieces = new Recent<number[]>(REMEMBERED, () => []);
  #forced = false;

  static async open(definition: Definition, tokenizer: Pick<Tokenizer, "ids" | "vocabulary">): Promise<WordEncoder> {
    const cuts = cuttingTokens(definition.behaviour);
    const guard = (cuts[0] ?? "") + GUARD;
    const [{ addedTokens }, { length }] = await Promise.all([tokenizer.vocabulary(), tokenizer.ids(guard)]);
    const spelt = new Set(cuts);
    const ids = addedTokens.filter(({ content }) => spelt.has(content)).map(({ id }) => id);
    return new WordEncoder(
      (text) => tokenizer.ids(text),
      { cuts, ids, guard, length },
      cuts.length > 0 ? wordEnds(definition) : undefined,
    );
  }

  private constructor(
    idsOf: IdsOf,
    { cuts, ids, guard, length }: { cuts: string[]; ids: number[]; guard: string; length: number },
    ends: Uint8Array | undefined,
  ) {
    this.#ids = idsOf;
    this.#opensWithCut = new RegExp(`^(?:${anyOf(cuts).source})`);
    this.#cutIds = new Set(ids);
    this.#guard = guard;
    this.#guardLength = length;
    this.#wordEnds = ends;
  }

  /** A stretch opens a text or starts with a cutting token, and holds no other. */
  async encode(stretches: readonly string[]): Promise<Encoded> {
    const missing: [string, number[]][] = [];
    const pieces = stretches.map((text) => this.#piecesOf(text, missing));
    await this.#fill(missing);
    const lengths = pieces.map((list) => list.reduce((sum, { length }) => sum + length, 0));
    const ids = new Uint32Array(lengths.reduce((sum, length) => sum + length, 0));
    let at = 0;
    for (const list of pieces) for (const piece of list) for (const id of piece) ids[at++] = id;
    return { ids, lengths, forced: this.#forced };
  }

  #piecesOf(stretch: string, missing: [string, number[]][]): number[][] {
    const pieces: number[][] = [];
    const ends = this.#wordEnds;
    let start = 0;
    let mark = this.#opensWithCut.test(stretch) ? "" : ALONE;
    const cutAt = (end: number): void => {
      for (; end - start > LONGEST_PIECE; mark = ALONE) {
        const piece = stretch.slice(start, start + LONGEST_PIECE).replace(/[\ud800-\udbff]$/, "");
        pieces.push(this.#pieces.get(mark + piece, missing));
        start += piece.length;
        this.#forced = true;
      }
      pieces.push(this.#pieces.get(mark + stretch.slice(start, end), missing));
      start = end;
      mark = "";
    };
    if (ends)
      for (let at = stretch.indexOf(" ", 1); at !== -1; at = stretch.indexOf(" ", at + 1))
        if (ends[stretch.charCodeAt(at - 1)] === 1) cutAt(at);
    cutAt(stretch.length);
    return pieces;
  }

  /** The library works on other threads, a few calls at a time. */
  async #fill(pieces: readonly [string, number[]][]): Promise<void> {
    const calls = pieces.filter(([text]) => text.startsWith(ALONE)).map((piece) => [piece]);
    let length = Infinity;
    for (const piece of pieces.filter(([text]) => !text.startsWith(ALONE))) {
      if (length > CALL_LENGTH) {
        calls.push([]);
        length = 0;
      }
      calls.at(-1)?.push(piece);
      length += piece[0].length + this.#guard.length;
    }
    const work = async (): Promise<void> => {
      for (let call = calls.pop(); call; call = calls.pop()) await this.#encodeTogether(call);
    };
    await Promise.all(Array.from({ length: Math.min(2 * availableParallelism(), 8) }, work));
  }

  /** Each piece is made to start with a cutting token, by which their ids are told apart. */
  async #encodeTogether(pieces: readonly [string, number[]][]): Promise<void> {
    const texts = pieces.map(([text]) =>
      text.startsWith(" ") ? this.#guard + text : text.startsWith(ALONE) ? text.slice(1) : text,
    );
    const ids = await this.#ids(texts.join(""));
    const starts = pieces.length === 1 ? [0] : [...ids.keys()].filter((at) => this.#cutIds.has(ids[at] ?? -1));
    if (starts.length !== pieces.length) {
      for (const piece of pieces) await this.#encodeTogether([piece]);
      return;
    }
    for (const [index, [text, own]] of pieces.entries()) {
      const start = (starts[index] ?? 0) + (text.startsWith(" ") ? this.#guardLength : 0);
      for (const id of ids.slice(start, starts[index + 1])) own.push(id);
    }
  }
}
