import { ChatgateError } from "../../chat/errors.ts";
import { fileError, shownPath } from "../files.ts";
import { readdir, stat } from "node:fs/promises";
import { join } from "node:path";

export const STANDARD_INPUT = "-";

const DATA_FILE = /\.(?:jsonl?|ndjson|parquet|arrow|feather)(?:\.\d+)?$|\.gz$/i;
/** What `datasets`, Spark and editors leave beside the data. */
const NOT_DATA = /^[._]|^(?:dataset_infos?|dataset_dict|state)\.json$|^cache-.*\.arrow$|\.md$/;

export const nameOf = (file: string): string => (file === STANDARD_INPUT ? "standard input" : shownPath(file));

/** Each folder gives way to its data files, in the order of their names. `passOver` is told of the others. */
export async function dataFiles(paths: readonly string[], passOver?: (file: string) => void): Promise<string[]> {
  const within = async (folder: string): Promise<string[]> => {
    const files: string[][] = [];
    for (const entry of (await readdir(folder)).filter((name) => !NOT_DATA.test(name)).toSorted()) {
      const path = join(folder, entry);
      if ((await stat(path)).isDirectory()) files.push(await within(path));
      else if (DATA_FILE.test(entry)) files.push([path]);
      else passOver?.(path);
    }
    return files.flat();
  };
  const files: string[][] = [];
  for (const path of paths) {
    try {
      const found = path !== STANDARD_INPUT && (await stat(path)).isDirectory() ? await within(path) : [path];
      if (found.length === 0) throw new ChatgateError(`${path} holds no .jsonl, .json, .gz, .parquet or .arrow file`);
      files.push(found);
    } catch (error) {
      throw fileError("read", path, error);
    }
  }
  return files.flat();
}
