// A fleet of fine-tunes holds the same large files many times. Comparing bytes is far quicker than hashing or parsing.
import { sha256 } from "./hash.ts";

const LARGE_BYTES = 100_000;

const bySize = new Map<number, WeakRef<Buffer>>();

/** An equal buffer that was read before and is still in memory, or else `bytes`. */
export function shared(bytes: Buffer): Buffer {
  if (bytes.length < LARGE_BYTES) return bytes;
  const earlier = bySize.get(bytes.length)?.deref();
  if (earlier?.equals(bytes)) return earlier;
  bySize.set(bytes.length, new WeakRef(bytes));
  return bytes;
}

/** Remembers what `compute` makes of each buffer, for as long as the buffer lives. */
export function perContent<Rest extends unknown[], Value>(
  compute: (bytes: Buffer, ...rest: Rest) => Value,
): (bytes: Buffer, ...rest: Rest) => Value {
  const known = new WeakMap<Buffer, Value>();
  return (bytes, ...rest) => {
    const value = known.get(bytes) ?? compute(bytes, ...rest);
    known.set(bytes, value);
    return value;
  };
}

const hashOnce = perContent(sha256);

/** The SHA-256 of a file's bytes, which nothing may change afterwards. */
export const digestOf = (bytes: Buffer): string => hashOnce(shared(bytes));

const byHash = new Map<string, WeakRef<Buffer>>();

/** Lets `withHash` find a large buffer for as long as it lives. */
export function noteHash(bytes: Buffer, hash: string): string {
  if (bytes.length >= LARGE_BYTES) byHash.set(hash, new WeakRef(bytes));
  return hash;
}

export const withHash = (hash = ""): Buffer | undefined => byHash.get(hash)?.deref();
