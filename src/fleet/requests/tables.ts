// Parquet and Arrow, whose rows are turned back into the JSON that they were written from.
import { parseJson, pythonFloat, pythonInt } from "../../chat/json.ts";
import { orderedObject, type Json } from "../../jinja/json.ts";
import { readFile } from "node:fs/promises";
import type { SchemaTree } from "hyparquet";
import type { Field } from "@uwdata/flechette";

/** What a value alone does not tell of its type. */
interface Column {
  readonly float?: boolean;
  readonly json?: boolean;
  readonly item?: Column | undefined;
  readonly members?: ReadonlyMap<string, Column>;
}

/** A row is converted when it is asked for, so that a failure is that row's alone. */
export type TableRow = () => Json;

/** `source` is a path, or the bytes of a stream. One row group is in memory at a time. */
export async function* parquetRows(source: string | Buffer): AsyncGenerator<TableRow[]> {
  const { asyncBufferFromFile, parquetMetadataAsync, parquetReadObjects, parquetSchema } = await import("hyparquet");
  const { compressors } = await import("hyparquet-compressors");
  const file = typeof source === "string" ? await asyncBufferFromFile(source) : new Uint8Array(source).buffer;
  const metadata = await parquetMetadataAsync(file);
  const columns = parquetColumn(parquetSchema(metadata));
  const decoder = new TextDecoder();
  const parsers = { jsonFromBytes: (bytes: Uint8Array | undefined) => bytes && decoder.decode(bytes) };
  let rowStart = 0;
  for (const group of metadata.row_groups) {
    const rowEnd = rowStart + Number(group.num_rows);
    const rows = await parquetReadObjects({ file, metadata, compressors, parsers, rowStart, rowEnd });
    yield rows.map((row) => () => jsonOf(row, columns));
    rowStart = rowEnd;
  }
}

function parquetColumn({ element, children }: SchemaTree): Column {
  const kind = element.logical_type?.type ?? element.converted_type;
  const item = children[0]?.children[0] ?? children[0];
  if (kind === "LIST" && item) return { item: parquetColumn(item) };
  return {
    float: element.type === "DOUBLE" || element.type === "FLOAT",
    json: kind === "JSON",
    members: new Map(children.map((child) => [child.element.name, parquetColumn(child)])),
  };
}

const ARROW_ROWS = 1000;

export async function* arrowRows(source: string | Buffer): AsyncGenerator<TableRow[]> {
  const { tableFromIPC, Type } = await import("@uwdata/flechette");
  const table = tableFromIPC(typeof source === "string" ? await readFile(source) : source, { useBigInt: true });
  const membersOf = (fields: readonly Field[]): Column => ({
    members: new Map(fields.map((field) => [field.name, columnOf(field)])),
  });
  const columnOf = ({ type, metadata }: Field): Column => {
    const children = "children" in type ? (type.children as readonly Field[]) : [];
    if (type.typeId === Type.Struct) return membersOf(children);
    const json = metadata?.get("ARROW:extension:name") === "arrow.json";
    return { float: type.typeId === Type.Float, json, item: children[0] && columnOf(children[0]) };
  };
  const columns = membersOf(table.schema.fields);
  for (let start = 0; start < table.numRows; start += ARROW_ROWS) {
    const length = Math.min(ARROW_ROWS, table.numRows - start);
    yield Array.from({ length }, (_, index) => () => jsonOf(table.at(start + index), columns));
  }
}

/** A table gives each struct the keys of all the others, as nulls. Only a message's null `content` is taken as meant. */
function jsonOf(value: unknown, column: Column | undefined): Json {
  if (typeof value === "string") return column?.json ? parseJson(value) : value;
  if (typeof value === "bigint") return pythonInt(value);
  if (typeof value === "number") return column?.float ? pythonFloat(value) : value;
  if (typeof value !== "object" || value === null) return typeof value === "boolean" ? value : null;
  if (value instanceof Date) return value.toJSON();
  if (Symbol.iterator in value) return Array.from(value as Iterable<unknown>, (item) => jsonOf(item, column?.item));
  const members = value as Record<string, unknown>;
  const keys = column?.members?.size ? [...column.members.keys()].filter((key) => key in members) : [];
  return orderedObject(
    (keys.length > 0 ? keys : Object.keys(members))
      .filter((key) => members[key] != null || (key === "content" && members["role"] != null))
      .map((key) => [key, jsonOf(members[key], column?.members?.get(key))]),
  );
}
