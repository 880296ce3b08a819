import { EMPTY_HASH, NONE, withRoom, type HashTable } from "./hash-table.ts";
import { IrregularTables, type TableScanner } from "./table-scanner.ts";

/** Where the merge is written, then the entries of its two parts and of its result. */
const FIELDS = 4;
const SPACE = 0x20;

/** The merges of a BPE vocabulary, in their order. */
export class MergeIndex {
  count = 0;
  readonly #bytes: Buffer;
  readonly #end: number;
  #merges = new Int32Array(0);

  /** Reads `"merges":[…]`. A merge of tokens that `entries` lacks is irregular. */
  constructor(scanner: TableScanner, entries: HashTable) {
    scanner.key("merges");
    scanner.expect("[");
    const paired = scanner.peek() === "[".charCodeAt(0);
    do this.#scan(scanner, paired);
    while (scanner.takes(","));
    this.#bytes = scanner.bytes;
    this.#end = scanner.offset;
    scanner.expect("]");
    // In a pass of their own, the look-ups wait for memory together.
    resolve(this.#merges, FIELDS * this.count, entries);
  }

  /** As JSON, each merge whose three tokens are selected. */
  among(selection: Uint8Array): string[] {
    const merges = this.#merges;
    const length = FIELDS * this.count;
    const found: string[] = [];
    for (let at = 0; at < length; at += FIELDS) {
      if (!selection[merges[at + 3] ?? 0] || !selection[merges[at + 1] ?? 0] || !selection[merges[at + 2] ?? 0])
        continue;
      const end = at + FIELDS < length ? (merges[at + FIELDS] ?? 0) - ",".length : this.#end;
      found.push(this.#bytes.toString("utf8", merges[at], end));
    }
    return found;
  }

  #scan(scanner: TableScanner, paired: boolean): void {
    const at = FIELDS * this.count++;
    const merges = (this.#merges = withRoom(this.#merges, at + FIELDS));
    merges[at] = scanner.offset;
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
    merges[at + 1] = left;
    merges[at + 2] = scanner.hash(EMPTY_HASH, right, scanner.end);
    merges[at + 3] = scanner.hash(left, right, scanner.end);
  }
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
