// Typed arrays in place of Map and Array, which are several times slower for the million entries of a vocabulary.

export const NONE = -1;
export const EMPTY_HASH = 0x811c9dc5 | 0;

/** One step of FNV-1a. */
export function extended(hash: number, byte: number): number {
  return Math.imul(hash ^ byte, 0x01000193);
}

/** From a 32-bit hash to the first entry that has it, by open addressing. */
export class HashTable {
  /** Pairs of a hash and its entry. */
  readonly slots: Int32Array<ArrayBuffer>;

  constructor(slots: Int32Array<ArrayBuffer>) {
    this.slots = slots;
  }

  static withRoomFor(entries: number): HashTable {
    return new HashTable(new Int32Array(2 * 2 ** Math.ceil(Math.log2(1.5 * entries))).fill(NONE));
  }

  get(hash: number): number {
    return this.slots[this.#slotOf(hash) + 1] ?? NONE;
  }

  /** Gives the entry that holds `hash` afterwards, which may be an earlier one. */
  add(hash: number, entry: number): number {
    const slot = this.#slotOf(hash);
    const first = this.slots[slot + 1] ?? NONE;
    if (first !== NONE) return first;
    this.slots[slot] = hash;
    this.slots[slot + 1] = entry;
    return entry;
  }

  #slotOf(hash: number): number {
    const slots = this.slots;
    const mask = slots.length - 2;
    let slot = (hash ^ (hash >>> 15)) & mask;
    while (slots[slot] !== hash && slots[slot + 1] !== NONE) slot = (slot + 2) & mask;
    return slot;
  }
}

/** `numbers`, or a larger copy if it is shorter than `length`. */
export function withRoom(numbers: Int32Array<ArrayBuffer>, length: number): Int32Array<ArrayBuffer> {
  if (length <= numbers.length) return numbers;
  const larger = new Int32Array(2 * length);
  larger.set(numbers);
  return larger;
}
