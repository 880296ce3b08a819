import { EMPTY_HASH, extended, IrregularTables, TableScanner } from "./table-scanner.ts";

const NONE = -1;
const PREFIX_BITS = 24;
/** Where the merge is written, its two parts, and its result. */
const MERGE_FIELDS = 4;
const BYTE_TOKEN_LENGTH = "<0x00>".length;
const [SPACE, LESS_THAN] = [0x20, 0x3c];

/** 1 for each entry that is wanted. */
export type Selection = Uint8Array;

/**
 * Finds the entries of a BPE vocabulary by their hashes. Tokens whose hashes collide are selected together, so a
 * collision costs a spare entry and never loses one.
 */
export class TableIndex {
  /** How many tokens are one character long. */
  characterCount = 0;
  readonly #bytes: Buffer;
  /** By entry: where it is written, its id and its hash. */
  readonly #offsets: number[] = [];
  readonly #ids: number[] = [];
  readonly #hashes: Int32Array;
  /** The entries that text is first split into: characters, and the bytes that stand in for others. */
  readonly #symbols: number[] = [];
  readonly #prefixes = new Uint8Array(2 ** PREFIX_BITS / 8);
  /** Open addressing, from a hash to the first entry that has it. */
  readonly #slots: Int32Array;
  /** Each later entry with a hash already seen, and the first with it. */
  readonly #twins = new Map<number, number>();
  readonly #entryOfId: Int32Array;
  readonly #merges: Int32Array;

  /** `tables` is `"vocab":…,"merges":…`. Throws `IrregularTables` for anything that the library might refuse. */
  constructor(tables: Buffer) {
    this.#bytes = tables;
    const scanner = new TableScanner(tables);
    this.#hashes = this.#scanVocabulary(scanner);
    this.#slots = new Int32Array(2 ** (33 - Math.clz32(this.size))).fill(NONE);
    this.#entryOfId = new Int32Array(this.size).fill(NONE);
    for (let entry = 0; entry < this.size; entry++) this.#register(entry);
    scanner.expect(",");
    this.#merges = this.#scanMerges(scanner);
    if (scanner.peek() !== undefined) throw new IrregularTables();
  }

  get size(): number {
    return this.#ids.length;
  }

  get mergeCount(): number {
    return this.#merges.length / MERGE_FIELDS;
  }

  tokenOf(id: number): string | undefined {
    const entry = this.#entryOfId[id];
    return entry === undefined ? undefined : this.#token(entry);
  }

  selection(tokens: readonly string[]): Selection {
    const selection = new Uint8Array(this.size);
    const hashes = tokens.map((token) => Buffer.from(token).reduce(extended, EMPTY_HASH));
    for (const hash of hashes) selection[this.#find(hash)] = 1;
    return selection;
  }

  withSymbols(selection: Selection): Selection {
    const wider = selection.slice();
    for (const entry of this.#symbols) wider[this.#twins.get(entry) ?? entry] = 1;
    return wider;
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
        const entry = this.#find(hash);
        if (entry === NONE || selection[entry]) continue;
        selection[entry] = 1;
        grew = true;
      }
    }
    return grew;
  }

  /** The selected tokens, numbered afresh, with the merges among them; `ids` gives each one's real id. */
  tables(selection: Selection, { merges = true } = {}): { json: string; ids: number[]; length: number } {
    for (const [twin, first] of this.#twins) selection[twin] = selection[first] ?? 0;
    const [vocab, ids, pairs] = [[], [], []] as [string[], number[], string[]];
    for (let entry = selection.indexOf(1); entry !== NONE; entry = selection.indexOf(1, entry + 1)) {
      vocab.push(`${JSON.stringify(this.#token(entry))}:${ids.length}`);
      ids.push(this.#ids[entry] ?? NONE);
    }
    const all = this.#merges;
    for (let at = 0; merges && at < all.length; at += MERGE_FIELDS) {
      if (!selection[all[at + 3] ?? NONE] || !selection[all[at + 1] ?? NONE] || !selection[all[at + 2] ?? NONE])
        continue;
      const written = this.#bytes.toString("utf8", all[at], all[at + MERGE_FIELDS] ?? this.#bytes.lastIndexOf("]"));
      pairs.push(written.trimEnd().replace(/,$/, ""));
    }
    return { json: `"vocab":{${vocab.join()}},"merges":[${pairs.join()}]`, ids, length: ids.length + pairs.length };
  }

  wholeTables(): string {
    return this.#bytes.toString();
  }

  #token(entry: number): string {
    const scanner = new TableScanner(this.#bytes);
    scanner.offset = this.#offsets[entry] ?? 0;
    return scanner.decodedString();
  }

  #scanVocabulary(scanner: TableScanner): Int32Array {
    const hashes: number[] = [];
    const prefixes = this.#prefixes;
    scanner.key("vocab");
    scanner.expect("{");
    do {
      this.#offsets.push(scanner.offset);
      scanner.string();
      const { text, start, end } = scanner;
      let hash = EMPTY_HASH;
      let characters = 0;
      for (let offset = start; offset < end; offset++) {
        const byte = text[offset] ?? 0;
        hash = extended(hash, byte);
        prefixes[prefixByte(hash)] = (prefixes[prefixByte(hash)] ?? 0) | prefixBit(hash);
        if ((byte & 0xc0) !== 0x80) characters++;
      }
      const mayBeByte = end - start === BYTE_TOKEN_LENGTH && text[start] === LESS_THAN;
      if (characters === 1 || mayBeByte) this.#symbols.push(hashes.length);
      if (characters === 1) this.characterCount++;
      hashes.push(hash);
      scanner.expect(":");
      this.#ids.push(scanner.wholeNumber());
    } while (scanner.takes(","));
    scanner.expect("}");
    return new Int32Array(hashes);
  }

  /** Ids must be 0 to the size less one, each used once, and no token may be listed twice. */
  #register(entry: number): void {
    const id = this.#ids[entry] ?? NONE;
    if (this.#entryOfId[id] !== NONE) throw new IrregularTables();
    this.#entryOfId[id] = entry;
    const slot = this.#slotOf(this.#hashes[entry] ?? 0);
    const first = this.#slots[slot] ?? NONE;
    if (first === NONE) this.#slots[slot] = entry;
    else if (this.#token(first) === this.#token(entry)) throw new IrregularTables();
    else this.#twins.set(entry, first);
  }

  #scanMerges(scanner: TableScanner): Int32Array {
    scanner.key("merges");
    scanner.expect("[");
    let merges = new Int32Array(MERGE_FIELDS * this.size);
    let at = 0;
    const paired = scanner.peek() === "[".charCodeAt(0);
    do {
      if (at === merges.length) merges = doubled(merges);
      merges[at++] = scanner.offset;
      if (paired) scanner.expect("[");
      scanner.string();
      const space = paired ? scanner.end : onlySpace(scanner);
      const left = scanner.hash(EMPTY_HASH, scanner.start, space);
      if (paired) {
        scanner.expect(",");
        scanner.string();
        scanner.expect("]");
      }
      const right = paired ? scanner.start : space + 1;
      merges[at++] = this.#existing(left);
      merges[at++] = this.#existing(scanner.hash(EMPTY_HASH, right));
      merges[at++] = this.#existing(scanner.hash(left, right));
    } while (scanner.takes(","));
    scanner.expect("]");
    return merges.subarray(0, at);
  }

  #existing(hash: number): number {
    const entry = this.#find(hash);
    if (entry === NONE) throw new IrregularTables();
    return entry;
  }

  #find(hash: number): number {
    return this.#slots[this.#slotOf(hash)] ?? NONE;
  }

  /** The slot that holds `hash`, or the free one where it belongs. */
  #slotOf(hash: number): number {
    const slots = this.#slots;
    const mask = slots.length - 1;
    for (let slot = (hash ^ (hash >>> 15)) & mask; ; slot = (slot + 1) & mask) {
      const entry = slots[slot] ?? NONE;
      if (entry === NONE || this.#hashes[entry] === hash) return slot;
    }
  }
}

const prefixByte = (hash: number): number => hash >>> (35 - PREFIX_BITS);
const prefixBit = (hash: number): number => 1 << (hash & 7);

/** The older form of a merge is one string, `"a b"`. */
function onlySpace({ text, start, end }: TableScanner): number {
  let space = NONE;
  for (let offset = start; offset < end; offset++) {
    if (text[offset] !== SPACE) continue;
    if (space !== NONE) throw new IrregularTables();
    space = offset;
  }
  if (space === NONE) throw new IrregularTables();
  return space;
}

function doubled(numbers: Int32Array): Int32Array<ArrayBuffer> {
  const larger = new Int32Array(2 * numbers.length);
  larger.set(numbers);
  return larger;
}
