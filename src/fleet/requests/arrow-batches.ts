// flechette reads a whole file at once. This gives it one record batch at a time.
import { ChatgateError } from "../../chat/errors.ts";
import { CompressionType, setCompressionCodec, tableFromIPC, type Table } from "@uwdata/flechette";
import { decompressZstd } from "hyparquet-compressors";

const FILE_MAGIC = "ARROW1";
/** Before each message: a mark, and the length of its header. */
const PREFIX = 8;
const MARK = -1;
const RECORD_BATCH = 3;
/** Of a message's header, which is a FlatBuffers table. */
const FIELDS = { kind: 1, bodyLength: 3 };

const refuseLz4 = (): never => {
  throw new ChatgateError('it is packed with LZ4; write it with compression="zstd" or "uncompressed"');
};

export async function* arrowBatches(bytes: AsyncIterable<Buffer>): AsyncGenerator<Table, void, void> {
  // The copy starts where numbers may.
  setCompressionCodec(CompressionType.ZSTD, {
    decode: (packed) => decompressZstd(packed).slice(),
    encode: (plain) => plain,
  });
  setCompressionCodec(CompressionType.LZ4_FRAME, { decode: refuseLz4, encode: refuseLz4 });
  const take = taker(bytes);
  let prefix = await take(PREFIX);
  if (prefix.toString("latin1").startsWith(FILE_MAGIC)) {
    const magic = prefix;
    prefix = await take(PREFIX);
    // Some writers' files can only be read from their footer.
    if (prefix.readInt32LE(0) !== MARK)
      return yield tableFromIPC(Buffer.concat([magic, prefix, await take(Infinity)]), { useBigInt: true });
  }
  // The schema and the dictionaries.
  const shared: Uint8Array[] = [];
  for (; prefix.length > 0 && prefix.readInt32LE(4) > 0; prefix = await take(PREFIX)) {
    const header = await take(prefix.readInt32LE(4));
    const [kind, length] = [fieldAt(header, FIELDS.kind), fieldAt(header, FIELDS.bodyLength)];
    const body = await take(length ? Number(header.readBigInt64LE(length)) : 0);
    const message = new Uint8Array(Buffer.concat([prefix, header, body]));
    if (kind && header[kind] === RECORD_BATCH) yield tableFromIPC([...shared, message], { useBigInt: true });
    else shared.push(message);
  }
}

/** Undefined for a field that has its default value. */
function fieldAt(header: Buffer, field: number): number | undefined {
  const table = header.readUInt32LE(0);
  const layout = table - header.readInt32LE(table);
  const entry = 4 + 2 * field;
  const offset = entry < header.readUInt16LE(layout) ? header.readUInt16LE(layout + entry) : 0;
  return offset === 0 ? undefined : table + offset;
}

/** Gives so many bytes, or fewer at the end. */
function taker(bytes: AsyncIterable<Buffer>): (count: number) => Promise<Buffer> {
  const chunks = bytes[Symbol.asyncIterator]();
  let rest: Buffer = Buffer.alloc(0);
  return async (count) => {
    const pieces = [rest];
    for (
      let length = rest.length, next;
      length < count && !(next = await chunks.next()).done;
      length += next.value.length
    )
      pieces.push(next.value);
    const all = pieces.length === 1 ? rest : Buffer.concat(pieces);
    rest = all.subarray(count);
    return all.subarray(0, count);
  };
}
