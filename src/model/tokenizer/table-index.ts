import { EMPTY_HASH, extended, HashTable, NONE } from "./hash-table.ts";
import { mergeAt, mergesAmong } from "./merge-index.ts";
import { idAt, mayStartToken, tokenAt, type TableScan } from "./table-scan.ts";

/** 1 for each entry that is wanted. */
export type Selection = Uint8Array;

/**
 * Finds the entries of a BPE vocabulary by their hashes. Tokens whose hashes collide are selected together, so a
 * collision costs a spare entry and never loses one.
 */
export class TableIndex {
  readonly size: number;
  readonly mergeCount: number;
  /** The entries that are one character long. */
  readonly characters: readonly number[];
  readonly #bytes: Buffer;
  readonly #scan: TableScan;
  readonly #byHash: HashTable;
  /** Each load names the tokens and merges of the one before again. */
  readonly #tokens = new Map<number, string>();
  readonly #merges = new Map<number, string>();

  constructor(tables: Buffer, scan: TableScan) {
    this.size = scan.entries.size;
    this.mergeCount = scan.merges.count;
    this.characters = scan.entries.characters;
    this.#bytes = tables;
    this.#scan = scan;
    this.#byHash = new HashTable(scan.slots);
  }

  tokenOf(id: number): string | undefined {
    const entry = this.#scan.entryOfId[id];
    return entry === undefined ? undefined : this.#token(entry);
  }

  idOf(token: string): number | undefined {
    const first = this.#first(token);
    if (first === NONE) return undefined;
    const entry =
      this.#token(first) === token ? first : [...this.#scan.twins.keys()].find((twin) => this.#token(twin) === token);
    return entry === undefined ? undefined : idAt(this.#scan.entries, entry);
  }

  selection(tokens: readonly string[], entries: readonly number[]): Selection {
    const selection = new Uint8Array(this.size);
    for (const entry of [...tokens.map((token) => this.#first(token)), ...entries]) {
      if (entry !== NONE) selection[this.#scan.twins.get(entry) ?? entry] = 1;
    }
    return selection;
  }

  /** Adds every token that occurs in `text`, and says whether any was new. */
  selectWithin(text: string, selection: Selection): boolean {
    const bytes = Buffer.from(text);
    let grew = false;
    for (let start = 0; start < bytes.length; start++) {
      let hash = EMPTY_HASH;
      for (let end = start; end < bytes.length; end++) {
        hash = extended(hash, bytes[end] ?? 0);
        if (!mayStartToken(this.#scan.entries, hash)) break;
        const entry = this.#byHash.get(hash);
        if (entry === NONE || selection[entry]) continue;
        selection[entry] = 1;
        grew = true;
      }
    }
    return grew;
  }

  /** The selected tokens, numbered afresh, with the merges among them; `ids` gives each one's real id. */
  tables(selection: Selection): { json: string; ids: number[]; tokens: string[]; mergeCount: number } {
    for (const [twin, first] of this.#scan.twins) selection[twin] = selection[first] ?? 0;
    const tokens: string[] = [];
    const ids: number[] = [];
    for (let entry = selection.indexOf(1); entry !== NONE; entry = selection.indexOf(1, entry + 1)) {
      tokens.push(this.#token(entry));
      ids.push(idAt(this.#scan.entries, entry));
    }
    const vocab = tokens.map((token, id) => `${JSON.stringify(token)}:${id}`);
    const merges = Array.from(mergesAmong(selection, this.#scan.merges), (merge) => this.#merge(merge));
    return { json: `"vocab":{${vocab.join()}},"merges":[${merges.join()}]`, ids, tokens, mergeCount: merges.length };
  }

  wholeTables(): string {
    return this.#bytes.toString();
  }

  #first(token: string): number {
    let hash = EMPTY_HASH;
    // A vocabulary may add thousands of tokens, nearly all in ASCII, and a buffer for each is slow.
    if (/^[ -~]*$/.test(token)) for (let at = 0; at < token.length; at++) hash = extended(hash, token.charCodeAt(at));
    else hash = Buffer.from(token).reduce(extended, hash);
    return this.#byHash.get(hash);
  }

  #merge(merge: number): string {
    const json = this.#merges.get(merge) ?? mergeAt(this.#bytes, this.#scan.merges, merge);
    this.#merges.set(merge, json);
    return json;
  }

  #token(entry: number): string {
    const token = this.#tokens.get(entry) ?? tokenAt(this.#bytes, this.#scan.entries, entry);
    this.#tokens.set(entry, token);
    return token;
  }
}
