// hyparquet reads a whole row group at once, and one group may hold a million rows. This feeds its parts a page at a time.
import type { AsyncBuffer, ColumnMetaData, RowGroup, SchemaTree } from "hyparquet";
import { compressors } from "hyparquet-compressors";
import { assembleColumn } from "hyparquet/src/assemble.js";
import { parquetHeader, readPage } from "hyparquet/src/column.js";
import { convert, DEFAULT_PARSERS } from "hyparquet/src/convert.js";
import { getMaxDefinitionLevel, getTreePath, isFlatColumn } from "hyparquet/src/schema.js";

type Page = ReturnType<typeof readPage>;
type Decoder = Parameters<typeof readPage>[2];
type Leaves = Parameters<typeof assembleColumn>[1];

const BATCH_ROWS = 256;
const USUAL_HEADER = 16 * 1024;

/** JSON stays text, since `JSON.parse` would round its numbers. */
const parsers = {
  ...DEFAULT_PARSERS,
  jsonFromBytes: (bytes: Uint8Array): unknown => DEFAULT_PARSERS.stringFromBytes(bytes),
};

/** The rows of a group, in batches. */
export async function* groupRows(file: AsyncBuffer, schema: SchemaTree, group: RowGroup): AsyncGenerator<object[]> {
  const readers = group.columns.flatMap(({ meta_data: column }) =>
    column ? [new LeafReader(file, schema, column)] : [],
  );
  for (let left = Number(group.num_rows); left > 0; left -= BATCH_ROWS) {
    const length = Math.min(left, BATCH_ROWS);
    const leaves: Leaves = new Map();
    for (const reader of readers) leaves.set(reader.name, await reader.take(length));
    const columns = schema.children.map((column): [string, ArrayLike<unknown>] => [
      column.element.name,
      isFlatColumn([schema, column])
        ? (leaves.get(column.element.name)?.data[0] ?? [])
        : assembleColumn(column, leaves, parsers, 0, length),
    ]);
    yield Array.from({ length }, (_, row) => Object.fromEntries(columns.map(([name, values]) => [name, values[row]])));
  }
}

/** One column of plain values, within one group. */
class LeafReader {
  readonly name: string;
  readonly #pages: AsyncGenerator<Page, undefined>;
  /** The definition level of a value that is there. */
  readonly #defined: number;
  #page: Page | undefined = { skipped: 0 };
  #level = 0;
  #value = 0;

  constructor(file: AsyncBuffer, schema: SchemaTree, column: ColumnMetaData) {
    const { path_in_schema: pathInSchema, type, codec } = column;
    const schemaPath = getTreePath(schema, pathInSchema);
    const { element } = schemaPath.at(-1) ?? schema;
    this.name = pathInSchema.join(".");
    this.#defined = getMaxDefinitionLevel(schemaPath);
    this.#pages = pagesOf(file, column, { pathInSchema, type, codec, element, schemaPath, parsers, compressors });
  }

  /** A row starts at each repetition level of 0, and may go on in the next page. */
  async take(rows: number): Promise<NonNullable<ReturnType<Leaves["get"]>>> {
    const [values, definitions, repetitions]: [unknown[], number[], number[]] = [[], [], []];
    let started = 0;
    while (this.#page) {
      const { data = [], definitionLevels = [], repetitionLevels = [] } = this.#page;
      if (this.#level === (definitionLevels.length || data.length)) {
        [this.#page, this.#level, this.#value] = [(await this.#pages.next()).value, 0, 0];
        continue;
      }
      const repetition = repetitionLevels[this.#level] ?? 0;
      if (repetition === 0 && started++ === rows) break;
      const definition = definitionLevels[this.#level++] ?? this.#defined;
      repetitions.push(repetition);
      definitions.push(definition);
      if (definition === this.#defined) values.push(data[this.#value++]);
    }
    if (started < rows) throw new Error("a column has too few rows");
    const [definitionLevels, repetitionLevels] = [Uint8Array.from(definitions), Uint8Array.from(repetitions)];
    return { skipped: 0, data: [values], definitionLevels, repetitionLevels };
  }
}

async function* pagesOf(file: AsyncBuffer, column: ColumnMetaData, decoder: Decoder): AsyncGenerator<Page, undefined> {
  let start = Number(column.dictionary_page_offset || column.data_page_offset);
  const end = start + Number(column.total_compressed_size);
  let dictionary: Page["data"];
  while (start < end - 1) {
    const { header, length } = await headerAt(file, start, end, USUAL_HEADER);
    if (!(header.compressed_page_size >= 0)) throw new Error("a page has no size");
    const bytes = await file.slice(start + length, (start += length + header.compressed_page_size));
    const page = readPage({ view: new DataView(bytes), offset: 0 }, header, decoder, dictionary, 0);
    if (header.type === "DICTIONARY_PAGE") dictionary = convert(page.data ?? [], decoder);
    else yield page;
  }
}

/** A header does not say how long it is, and its statistics may quote whole values. */
async function headerAt(
  file: AsyncBuffer,
  start: number,
  end: number,
  guess: number,
): Promise<{ header: ReturnType<typeof parquetHeader>; length: number }> {
  const isAll = start + guess >= end;
  const reader = { view: new DataView(await file.slice(start, Math.min(end, start + guess))), offset: 0 };
  try {
    const header = parquetHeader(reader);
    if (isAll || reader.offset < guess) return { header, length: reader.offset };
  } catch (error) {
    if (isAll || !(error instanceof RangeError)) throw error;
  }
  return headerAt(file, start, end, 16 * guess);
}
