// Parquet and Arrow, whose rows are turned back into the JSON that they were written from.
import { parseJson, pythonFloat, pythonInt } from "../../chat/json.ts";
import { orderedObject, type Json } from "../../jinja/json.ts";
import type { OpenFile } from "./rows.ts";
import { buffer } from "node:stream/consumers";
import type { SchemaTree } from "hyparquet";
import type { Field } from "@uwdata/flechette";

/** What a value alone does not tell of its type. */
interface Column {
  readonly float?: boolean;
  readonly json?: boolean;
  /** Arrow gives a map as a list of pairs. */
  readonly map?: boolean;
  readonly item?: Column | undefined;
  readonly members?: ReadonlyMap<string, Column>;
}

/** A row is converted when it is asked for, so that a failure is that row's alone. */
export type TableRow = () => Json;

/** Parquet is read from its end, so a stream of it is held whole. */
export async function* parquetRows({ file: path, bytes, isStream, advance }: OpenFile): AsyncGenerator<TableRow[]> {
  const { asyncBufferFromFile, parquetMetadataAsync, parquetSchema } = await import("hyparquet");
  const { groupRows } = await import("./parquet-pages.ts");
  const file = isStream ? new Uint8Array(await buffer(bytes)).buffer : await asyncBufferFromFile(path);
  const metadata = await parquetMetadataAsync(file);
  const schema = parquetSchema(metadata);
  const columns = parquetColumn(schema);
  for (const group of metadata.row_groups) {
    for await (const rows of groupRows(file, schema, group)) {
      if (!isStream) advance?.((file.byteLength * rows.length) / Number(metadata.num_rows));
      yield rows.map((row) => () => jsonOf(row, columns));
    }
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

export async function* arrowRows({ bytes }: OpenFile): AsyncGenerator<TableRow[]> {
  const { Type } = await import("@uwdata/flechette");
  const { arrowBatches } = await import("./arrow-batches.ts");
  const membersOf = (fields: readonly Field[]): Column => ({
    members: new Map(fields.map((field) => [field.name, columnOf(field)])),
  });
  const columnOf = ({ type, metadata }: Field): Column => {
    const children = "children" in type ? (type.children as readonly Field[]) : [];
    if (type.typeId === Type.Struct) return membersOf(children);
    if (type.typeId === Type.Map)
      return { map: true, item: children[0] && [...(columnOf(children[0]).members?.values() ?? [])][1] };
    const json = metadata?.get("ARROW:extension:name") === "arrow.json";
    return { float: type.typeId === Type.Float, json, item: children[0] && columnOf(children[0]) };
  };
  for await (const table of arrowBatches(bytes)) {
    const columns = membersOf(table.schema.fields);
    for (let start = 0; start < table.numRows; start += ARROW_ROWS) {
      const length = Math.min(ARROW_ROWS, table.numRows - start);
      yield Array.from({ length }, (_, index) => () => jsonOf(table.at(start + index), columns));
    }
  }
}

/** A table gives each struct the keys of all the others, as nulls. Only a message's null `content` is taken as meant. */
function jsonOf(value: unknown, column: Column | undefined): Json {
  if (typeof value === "string") return column?.json ? parseJson(value) : value;
  if (typeof value === "bigint") return pythonInt(value);
  if (typeof value === "number") return column?.float ? pythonFloat(value) : value;
  if (typeof value !== "object" || value === null) return typeof value === "boolean" ? value : null;
  if (value instanceof Date) return value.toJSON();
  // Such as an image, which as a list of numbers would be many times its size.
  if (value instanceof Uint8Array && !column?.item) return Buffer.from(value).toString("base64");
  if (column?.map)
    return orderedObject(
      (value as [unknown, unknown][]).map(([key, item]) => [String(key), jsonOf(item, column.item)]),
    );
  if (Symbol.iterator in value) return Array.from(value as Iterable<unknown>, (item) => jsonOf(item, column?.item));
  const members = value as Record<string, unknown>;
  const keys = column?.members?.size ? [...column.members.keys()].filter((key) => key in members) : [];
  return orderedObject(
    (keys.length > 0 ? keys : Object.keys(members))
      .filter((key) => members[key] != null || (key === "content" && members["role"] != null))
      .map((key) => [key, jsonOf(members[key], column?.members?.get(key))]),
  );
}
