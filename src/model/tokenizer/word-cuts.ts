// Where a stretch can be cut into words that the library encodes alike, apart or together.
import { isJsonObject, type Json } from "../../jinja/json.ts";
import { stepsOf } from "./boundaries.ts";
import type { Behaviour, Definition } from "./definition.ts";
import { byteLevelToken } from "./piece.ts";

/** A word is encoded after this, so that it is not taken for the start of a text. */
export const GUARD = "a";

const ASCII = 0x80;
const SPACE = 0x20;
/** As vocabularies write them in JSON. */
const SPELLINGS = [
  { code: SPACE, inBytes: ["Ġ", "\\u0120"], inText: ["▁", "\\u2581"] },
  { code: 0x0a, inBytes: ["Ċ", "\\u010a", "\\u010A"], inText: ["\\n"] },
];
/** Pre-tokenizers start a word between these, whatever comes before. An apostrophe may belong to its word. */
const WORD_EDGE = /^(?:[!-~] |[\da-z][\n!#-&(-/:-@[\]-`{-~])$/i;
/** Those that no normalizer joins to the one before. */
const LETTER = /^(?![\u1100-\u11ff])\p{L}$/u;

const CUT = 1;
const JOINED = 2;

/** Allows a cut only between characters that no token holds side by side, so that no merge crosses it. */
export class WordCuts {
  /** By pair of ASCII characters. */
  readonly #pairs = new Uint8Array(ASCII * ASCII);
  /** By other character, before a space. */
  readonly #letters = new Uint8Array(0x10000);
  readonly #beforeSpace = new Set<string | undefined>();
  readonly #byteLevel: boolean;

  /** Undefined where a normalizer or the model could join any two. */
  static of({ behaviour, tables }: Definition): WordCuts | undefined {
    const { model, pipeline, byteLevel } = behaviour;
    const isLocal = (step: Json): boolean =>
      isJsonObject(step) &&
      (["NFC", "NFKC", "Prepend"].some((type) => step["type"] === type) ||
        (isJsonObject(step["pattern"]) && step["pattern"]["String"] === " " && step["content"] === "▁"));
    const steps = JSON.stringify([pipeline["normalizer"], pipeline["pre_tokenizer"]]);
    const marksSpaces = steps.includes('"ByteLevel"') === byteLevel && steps.includes("▁") !== byteLevel;
    const decorates = model["continuing_subword_prefix"] || model["end_of_word_suffix"] || model["dropout"];
    const isPlain = model["type"] === "BPE" && !decorates && stepsOf(pipeline["normalizer"]).every(isLocal);
    return isPlain && marksSpaces ? new WordCuts(behaviour, vocabularyIn(tables())) : undefined;
  }

  private constructor({ addedTokens, byteLevel }: Behaviour, tables: Buffer) {
    this.#byteLevel = byteLevel;
    const joined = pairsIn(tables);
    for (const { code, inBytes, inText } of SPELLINGS) {
      for (let before = 0; before < ASCII; before++) joined[(before << 8) | code] = 0;
      for (const text of byteLevel ? inBytes : inText) this.#noteBefore(tables, text, code, joined);
    }
    for (const { content } of addedTokens) {
      // One may swallow the spaces after it, or match only at the end of a word.
      const spelt = `${byteLevel ? content : content.replaceAll("▁", " ")} `;
      for (let at = 1; at < spelt.length; at++) {
        const [before, code] = [spelt.charCodeAt(at - 1), spelt.charCodeAt(at)];
        if (before < ASCII && code < ASCII) joined[(before << 8) | code] = 1;
        else if (code === SPACE) this.#letters[before] = JOINED;
      }
      for (const next of "\n_") joined[(content.charCodeAt(content.length - 1) << 8) | next.charCodeAt(0)] = 1;
    }
    for (let pair = 0; pair < this.#pairs.length; pair++) {
      const [before, code] = [Math.floor(pair / ASCII), pair % ASCII];
      const isFree = !joined[(before << 8) | code] && !joined[(GUARD.charCodeAt(0) << 8) | code];
      if (isFree && WORD_EDGE.test(String.fromCharCode(before, code))) this.#pairs[pair] = CUT;
    }
    if (!this.#pairs[GUARD.charCodeAt(0) * ASCII + SPACE]) this.#letters.fill(JOINED);
  }

  /** The first cut after `start`, or the text's length. */
  next(text: string, start: number): number {
    let before = text.charCodeAt(start);
    for (let at = start + 1; at < text.length; at++) {
      const code = text.charCodeAt(at);
      if (
        before < ASCII ? code < ASCII && this.#pairs[before * ASCII + code] : code === SPACE && this.#endsWord(before)
      )
        return at;
      before = code;
    }
    return text.length;
  }

  #noteBefore(tables: Buffer, text: string, code: number, joined: Uint8Array): void {
    const bytes = Buffer.from(text);
    for (let at = tables.indexOf(bytes); at !== -1; at = tables.indexOf(bytes, at + 1)) {
      const before = tables[at - 1] ?? 0;
      joined[(before << 8) | code] = 1;
      if (code !== SPACE) continue;
      if (before >= ASCII) this.#beforeSpace.add(tables.toString("utf8", at - 3, at).at(-1));
      // In a file of escapes, the character before is not seen.
      else if (text.startsWith("\\") && this.#letters[0] === 0) this.#letters.fill(JOINED);
    }
  }

  #endsWord(code: number): boolean {
    if (this.#letters[code] === 0) {
      const letter = String.fromCharCode(code);
      const last = this.#byteLevel ? byteLevelToken(Buffer.from(letter)).at(-1) : letter;
      const isFree = LETTER.test(letter) && letter.normalize("NFKC") === letter && !this.#beforeSpace.has(last);
      this.#letters[code] = isFree ? CUT : JOINED;
    }
    return this.#letters[code] === CUT;
  }
}

/** The merges, which are most of the tables, spell no pair that their results lack. */
function vocabularyIn(tables: Buffer): Buffer {
  const end = tables.lastIndexOf('"merges":');
  return end > 0 ? tables.subarray(0, end) : tables;
}

/** 1 for each two bytes that are neighbours. JSON's own syntax only adds pairs, which costs a few cuts. */
function pairsIn(tables: Buffer): Uint8Array {
  const pairs = new Uint8Array(0x10000);
  for (let at = 0, pair = 0; at < tables.length; at++) pairs[(pair = ((pair << 8) | (tables[at] ?? 0)) & 0xffff)] = 1;
  // Some writers escape these, which hides their neighbours.
  const escapes = ["\\/", ...[2, 3, 4, 5, 6].map((digit) => `\\u00${digit}`)];
  const isEscape = (text: string): boolean => {
    let at = tables.indexOf(text);
    while (at !== -1 && tables[at - 1] === "\\".charCodeAt(0)) at = tables.indexOf(text, at + 1);
    return at !== -1;
  };
  return escapes.some(isEscape) ? pairs.fill(1) : pairs;
}
