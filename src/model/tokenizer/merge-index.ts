import { EMPTY_HASH, NONE, withRoom, type HashTable } from "./hash-table.ts";
import { IrregularTables, type TableScanner } from "./table-scanner.ts";

/** Where the merge is written, then the entries of its two parts and of its result. */
const FIELDS = 4;
const SPACE = 0x20;

/** The merges of a BPE vocabulary, in their order. */
export interface MergeIndex {
  count: number;
  fields: Int32Array<ArrayBuffer>;
  /** Where the last one ends. */
  end: number;
  /** By entry, the last merge that makes it; by merge, the one before it with the same result. */
  lastMaking: Int32Array<ArrayBuffer>;
  earlier: Int32Array<ArrayBuffer>;
}

/** Reads `"merges":[…]`. A merge of tokens that `entries` lacks is irregular. */
export function scanMerges(scanner: TableScanner, entries: HashTable, size: number): MergeIndex {
  const [fields, earlier] = [new Int32Array(0), new Int32Array(0)];
  const index = { count: 0, fields, end: 0, lastMaking: new Int32Array(size).fill(NONE), earlier };
  scanner.key("merges");
  scanner.expect("[");
  const scan = scanner.peek() === "[".charCodeAt(0) ? scanPair : scanSpaced;
  while (scan(scanner, index));
  index.end = scanner.offset;
  scanner.expect("]");
  // In a pass of their own, the look-ups wait for memory together.
  resolve(index.fields, FIELDS * index.count, entries);
  chainByResult(index);
  return index;
}

/** In order, the number of each merge whose three tokens are selected. */
export function mergesAmong(selection: Uint8Array, { fields, lastMaking, earlier }: MergeIndex): Int32Array {
  const found: number[] = [];
  for (let entry = selection.indexOf(1); entry !== NONE; entry = selection.indexOf(1, entry + 1))
    for (let merge = lastMaking[entry] ?? NONE; merge !== NONE; merge = earlier[merge] ?? NONE)
      if (selection[fields[FIELDS * merge + 1] ?? 0] && selection[fields[FIELDS * merge + 2] ?? 0]) found.push(merge);
  return Int32Array.from(found).toSorted();
}

/** As JSON. */
export function mergeAt(tables: Buffer, { count, fields, end }: MergeIndex, merge: number): string {
  const next = merge + 1 < count ? (fields[FIELDS * (merge + 1)] ?? 0) - ",".length : end;
  return tables.toString("utf8", fields[FIELDS * merge], next);
}

function chainByResult(index: MergeIndex): void {
  const { count, fields, lastMaking } = index;
  const earlier = (index.earlier = new Int32Array(count));
  for (let merge = 0; merge < count; merge++) {
    const result = fields[FIELDS * merge + 3] ?? 0;
    earlier[merge] = lastMaking[result] ?? NONE;
    lastMaking[result] = merge;
  }
}

/** Reads `["a","b"]`, and says whether another follows. */
function scanPair(scanner: TableScanner, index: MergeIndex): boolean {
  const { offset } = scanner;
  scanner.expect("[");
  scanner.string();
  const left = scanner.hash(EMPTY_HASH, scanner.start, scanner.end);
  scanner.expect(",");
  scanner.string();
  scanner.expect("]");
  append(index, offset, left, scanner, scanner.start);
  return scanner.takes(",");
}

/** Likewise for the older form, `"a b"`. */
function scanSpaced(scanner: TableScanner, index: MergeIndex): boolean {
  const { offset } = scanner;
  scanner.string();
  const space = onlySpace(scanner);
  append(index, offset, scanner.hash(EMPTY_HASH, scanner.start, space), scanner, space + 1);
  return scanner.takes(",");
}

/** The right part runs from `right` to the end of the scanner's last string. */
function append(index: MergeIndex, offset: number, left: number, scanner: TableScanner, right: number): void {
  const at = FIELDS * index.count++;
  const fields = (index.fields = withRoom(index.fields, at + FIELDS));
  fields[at] = offset;
  fields[at + 1] = left;
  fields[at + 2] = scanner.hash(EMPTY_HASH, right, scanner.end);
  fields[at + 3] = scanner.hash(left, right, scanner.end);
}

/** Replaces each hash with its entry. */
function resolve(merges: Int32Array, length: number, entries: HashTable): void {
  for (let at = 0; at < length; at++) {
    if (at % FIELDS === 0) continue;
    const entry = entries.get(merges[at] ?? 0);
    if (entry === NONE) throw new IrregularTables();
    merges[at] = entry;
  }
}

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
