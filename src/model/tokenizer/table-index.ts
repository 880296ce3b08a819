import { EMPTY_HASH, extended, HashTable, NONE, withRoom } from "./hash-table.ts";
import { MergeIndex } from "./merge-index.ts";
import { IrregularTables, TableScanner } from "./table-scanner.ts";

const PREFIX_BITS = 23;
/** Where the entry is written, its id and its hash. */
const ENTRY_FIELDS = 3;

/** 1 for each entry that is wanted. */
export type Selection = Uint8Array;

/**
 * Finds the entries of a BPE vocabulary by their hashes. Tokens whose hashes collide are selected together, so a
 * collision costs a spare entry and never loses one.
 */
export class TableIndex {
  size = 0;
  /** The entries that are one character long. */
  readonly characters: number[] = [];
  readonly #bytes: Buffer;
  #entries = new Int32Array(0);
  readonly #prefixes = new Uint8Array(2 ** PREFIX_BITS / 8);
  readonly #byHash: HashTable;
  /** Each later entry with a hash already seen, and the first with it. */
  readonly #twins = new Map<number, number>();
  readonly #entryOfId: Int32Array;
  readonly #merges: MergeIndex;

  /** `tables` is `"vocab":…,"merges":…`. Throws `IrregularTables` for anything that the library might refuse. */
  constructor(tables: Buffer) {
    this.#bytes = tables;
    const scanner = new TableScanner(tables);
    scanner.key("vocab");
    scanner.expect("{");
    do this.#scanEntry(scanner);
    while (scanner.takes(","));
    scanner.expect("}");
    this.#byHash = new HashTable(this.size);
    this.#entryOfId = new Int32Array(this.size).fill(NONE);
    for (let entry = 0; entry < this.size; entry++) this.#register(entry);
    scanner.expect(",");
    this.#merges = new MergeIndex(scanner, this.#byHash);
    if (scanner.peek() !== 0 || scanner.offset < tables.length) throw new IrregularTables();
  }

  get mergeCount(): number {
    return this.#merges.count;
  }

  tokenOf(id: number): string | undefined {
    const entry = this.#entryOfId[id];
    return entry === undefined ? undefined : this.#token(entry);
  }

  idOf(token: string): number | undefined {
    const first = this.#first(token);
    if (first === NONE) return undefined;
    const entry =
      this.#token(first) === token ? first : [...this.#twins.keys()].find((twin) => this.#token(twin) === token);
    return entry === undefined ? undefined : this.#idOf(entry);
  }

  selection(tokens: readonly string[], entries: readonly number[]): Selection {
    const selection = new Uint8Array(this.size);
    for (const entry of [...tokens.map((token) => this.#first(token)), ...entries]) {
      if (entry !== NONE) selection[this.#twins.get(entry) ?? entry] = 1;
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
        if (!((this.#prefixes[prefixByte(hash)] ?? 0) & prefixBit(hash))) break;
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
    for (const [twin, first] of this.#twins) selection[twin] = selection[first] ?? 0;
    const tokens: string[] = [];
    const ids: number[] = [];
    for (let entry = selection.indexOf(1); entry !== NONE; entry = selection.indexOf(1, entry + 1)) {
      tokens.push(this.#token(entry));
      ids.push(this.#idOf(entry));
    }
    const vocab = tokens.map((token, id) => `${JSON.stringify(token)}:${id}`);
    const merges = this.#merges.among(selection);
    return { json: `"vocab":{${vocab.join()}},"merges":[${merges.join()}]`, ids, tokens, mergeCount: merges.length };
  }

  wholeTables(): string {
    return this.#bytes.toString();
  }

  #first(token: string): number {
    return this.#byHash.get(Buffer.from(token).reduce(extended, EMPTY_HASH));
  }

  #token(entry: number): string {
    const scanner = new TableScanner(this.#bytes);
    scanner.offset = this.#entries[ENTRY_FIELDS * entry] ?? 0;
    return scanner.decodedString();
  }

  #scanEntry(scanner: TableScanner): void {
    const entry = this.size++;
    const entries = (this.#entries = withRoom(this.#entries, ENTRY_FIELDS * this.size));
    entries[ENTRY_FIELDS * entry] = scanner.offset;
    scanner.string();
    const { text, start, end } = scanner;
    const prefixes = this.#prefixes;
    let hash = EMPTY_HASH;
    let characters = 0;
    for (let offset = start; offset < end; offset++) {
      const byte = text[offset] ?? 0;
      hash = extended(hash, byte);
      prefixes[prefixByte(hash)] = (prefixes[prefixByte(hash)] ?? 0) | prefixBit(hash);
      if ((byte & 0xc0) !== 0x80) characters++;
    }
    if (characters === 1) this.characters.push(entry);
    scanner.expect(":");
    entries[ENTRY_FIELDS * entry + 1] = scanner.wholeNumber();
    entries[ENTRY_FIELDS * entry + 2] = hash;
  }

  /** Ids must be 0 to the size less one, each used once, and no token may be listed twice. */
  #register(entry: number): void {
    const id = this.#idOf(entry);
    if (this.#entryOfId[id] !== NONE) throw new IrregularTables();
    this.#entryOfId[id] = entry;
    const first = this.#byHash.add(this.#entries[ENTRY_FIELDS * entry + 2] ?? 0, entry);
    if (first === entry) return;
    if (this.#token(first) === this.#token(entry)) throw new IrregularTables();
    this.#twins.set(entry, first);
  }

  #idOf(entry: number): number {
    return this.#entries[ENTRY_FIELDS * entry + 1] ?? NONE;
  }
}

const prefixByte = (hash: number): number => hash >>> (35 - PREFIX_BITS);
const prefixBit = (hash: number): number => 1 << (hash & 7);
