import { isUtf8 } from "node:buffer";

/** Byte-level vocabularies spell a printable byte as itself, and each other byte as the next character from U+0100. */
const UNPRINTABLE = Array.from({ length: 256 }, (_, byte) => byte).filter(
  (byte) => byte <= 0x20 || (byte >= 0x7f && byte <= 0xa0) || byte === 0xad,
);

const SPELLINGS = Array.from({ length: 256 }, (_, byte) =>
  String.fromCharCode(UNPRINTABLE.includes(byte) ? 0x100 + UNPRINTABLE.indexOf(byte) : byte),
);

export function byteLevelToken(bytes: Uint8Array): string {
  return bytes.reduce((token, byte) => token + (SPELLINGS[byte] ?? ""), "");
}

/** A token of the vocabulary as people read it. */
export function readablePiece(token: string, byteLevel: boolean): string {
  if (!byteLevel) {
    return token
      .replace(/^<0x([0-7][0-9A-F])>$/, (_, hex: string) => Buffer.from(hex, "hex").toString())
      .replaceAll("▁", " ");
  }
  const bytes = Buffer.from(
    Array.from(token, (spelled) => UNPRINTABLE[spelled.charCodeAt(0) - 0x100] ?? spelled.charCodeAt(0)),
  );
  if (isUtf8(bytes)) return bytes.toString();
  let piece = "";
  for (let start = 0; start < bytes.length;) {
    const length = [1, 2, 3, 4].find((size) => isUtf8(bytes.subarray(start, start + size)));
    piece += length
      ? bytes.toString("utf8", start, start + length)
      : `<0x${bytes.toString("hex", start, start + 1).toUpperCase()}>`;
    start += length ?? 1;
  }
  return piece;
}
