import { EMPTY_HASH, extended, HashTable, NONE, withRoom } from "./hash-table.ts";
import { scanMerges, type MergeIndex } from "./merge-index.ts";
import { IrregularTables, TableScanner } from "./table-scanner.ts";

const PREFIX_BITS = 23;
/** Where the entry is written, its id and its hash. */
const ENTRY_FIELDS = 3;

interface Entries {
  size: number;
  fields: Int32Array<ArrayBuffer>;
  /** The entries that are one character long. */
  readonly characters: number[];
  /** A bit for the hash of each start of a token. */
  readonly prefixes: Uint8Array<ArrayBuffer>;
}

/** What one pass over a BPE vocabulary finds. It is plain data, so that another thread can make it. */
export interface TableScan {
  readonly entries: Entries;
  /** Of a `HashTable`. */
  readonly slots: Int32Array<ArrayBuffer>;
  /** Each later entry with a hash already seen, and the first with it. */
  readonly twins: ReadonlyMap<number, number>;
  readonly entryOfId: Int32Array<ArrayBuffer>;
  readonly merges: MergeIndex;
}

/** `tables` is `"vocab":…,"merges":…`. Undefined for anything that the library might refuse. */
export function scanTables(tables: Buffer): TableScan | undefined {
  const scanner = new TableScanner(tables);
  const entries = {
    size: 0,
    fields: new Int32Array(0),
    characters: [],
    prefixes: new Uint8Array(2 ** PREFIX_BITS / 8),
  };
  try {
    scanner.key("vocab");
    scanner.expect("{");
    scanEntries(scanner, entries);
    scanner.expect("}");
    scanner.expect(",");
    const byHash = HashTable.withRoomFor(entries.size);
    const twins = register(entries, byHash);
    if (hasDuplicate(tables, entries, twins)) return undefined;
    const merges = scanMerges(scanner, byHash, entries.size);
    if (scanner.peek() !== 0 || scanner.offset < tables.length) return undefined;
    return { entries, slots: byHash.slots, twins, entryOfId: entriesById(entries), merges };
  } catch (error) {
    if (error instanceof IrregularTables) return undefined;
    throw error;
  }
}

export function tokenAt(tables: Buffer, { fields }: Entries, entry: number): string {
  const scanner = new TableScanner(tables);
  scanner.offset = fields[ENTRY_FIELDS * entry] ?? 0;
  return scanner.decodedString();
}

export const idAt = ({ fields }: Entries, entry: number): number => fields[ENTRY_FIELDS * entry + 1] ?? NONE;

/** False only if no token starts with the text that has this hash. */
export const mayStartToken = ({ prefixes }: Entries, hash: number): boolean =>
  ((prefixes[prefixByte(hash)] ?? 0) & prefixBit(hash)) !== 0;

const prefixByte = (hash: number): number => hash >>> (35 - PREFIX_BITS);
const prefixBit = (hash: number): number => 1 << (hash & 7);

// Each long loop has a function to itself, which V8 then optimizes once.

function scanEntries(scanner: TableScanner, entries: Entries): void {
  while (scanEntry(scanner, entries));
}

/** Says whether another follows. */
function scanEntry(scanner: TableScanner, entries: Entries): boolean {
  const entry = entries.size++;
  const fields = (entries.fields = withRoom(entries.fields, ENTRY_FIELDS * entries.size));
  fields[ENTRY_FIELDS * entry] = scanner.offset;
  scanner.string();
  const { text, start, end } = scanner;
  const { prefixes } = entries;
  let hash = EMPTY_HASH;
  let characters = 0;
  for (let offset = start; offset < end; offset++) {
    const byte = text[offset] ?? 0;
    hash = extended(hash, byte);
    prefixes[prefixByte(hash)] = (prefixes[prefixByte(hash)] ?? 0) | prefixBit(hash);
    if ((byte & 0xc0) !== 0x80) characters++;
  }
  if (characters === 1) entries.characters.push(entry);
  scanner.expect(":");
  fields[ENTRY_FIELDS * entry + 1] = scanner.wholeNumber();
  fields[ENTRY_FIELDS * entry + 2] = hash;
  return scanner.takes(",");
}

/** Gives the twins. */
function register({ size, fields }: Entries, byHash: HashTable): Map<number, number> {
  const twins = new Map<number, number>();
  for (let entry = 0; entry < size; entry++) {
    const first = byHash.add(fields[ENTRY_FIELDS * entry + 2] ?? 0, entry);
    if (first !== entry) twins.set(entry, first);
  }
  return twins;
}

function hasDuplicate(tables: Buffer, entries: Entries, twins: ReadonlyMap<number, number>): boolean {
  const alike = new Set([...twins].flat());
  return new Set([...alike].map((entry) => tokenAt(tables, entries, entry))).size < alike.size;
}

/** Ids must be 0 to the size less one, each used once. */
function entriesById(entries: Entries): Int32Array<ArrayBuffer> {
  const entryOfId = new Int32Array(entries.size).fill(NONE);
  for (let entry = 0; entry < entries.size; entry++) {
    const id = idAt(entries, entry);
    if (entryOfId[id] !== NONE) throw new IrregularTables();
    entryOfId[id] = entry;
  }
  return entryOfId;
}
