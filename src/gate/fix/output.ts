// The files that hold a repaired model, and where they may be written.
import { isFolder, type ModelFolder } from "../../model/model-folder.ts";
import type { ModelFiles, TemplateCopy } from "../../model/model.ts";
import { NAMED_TEMPLATES } from "../../model/pinned-files.ts";
import { ownTemplates } from "../../model/template-copy.ts";
import { foldersOf } from "../../model/folders.ts";
import { withSetting } from "../../repair/files/file-repair.ts";
import { isJsonArray, isJsonObject } from "../../jinja/json.ts";
import { ChatgateError } from "../../chat/errors.ts";
import { writeWhole } from "../../model/write.ts";
import { existsSync, realpathSync } from "node:fs";
import { mkdir } from "node:fs/promises";
import { basename, dirname, join, sep } from "node:path";

export const DEFAULT_TEMPLATE_FILE = "chat_template.jinja";

const fileNameOf = ({ name }: TemplateCopy): string =>
  name === "default" ? DEFAULT_TEMPLATE_FILE : `${NAMED_TEMPLATES}/${encodeURIComponent(name)}.jinja`;

/** `changed` holds the JSON files that were repaired. A copy inside one is kept equal to its template. */
export function outputFiles(
  original: ModelFiles,
  repaired: ModelFiles,
  changed: ReadonlyMap<string, string>,
): Map<string, string> {
  const files = new Map(changed);
  const edited = repaired.templates.filter((copy, index) => copy !== original.templates[index]);
  const own = ownTemplates(repaired);
  // One template file hides every template in the config, so then all of them need one.
  const isMoved = edited.some((copy) => own.includes(copy) && copy.embedded);
  for (const copy of own) if (isMoved || edited.includes(copy)) files.set(fileNameOf(copy), copy.text);
  for (const { folder } of foldersOf(original)) {
    for (const copy of edited.filter(({ embedded }) => embedded)) {
      const name = folder.names.find((each) => folder.file(each) === copy.file);
      if (name !== undefined)
        files.set(
          name,
          withSetting(files.get(name) ?? folder.text(name), { path: pathOf(copy, folder, name), value: copy.text }),
        );
    }
  }
  return files;
}

function pathOf({ name }: TemplateCopy, folder: ModelFolder, file: string): (string | number)[] {
  const stored = folder.json(file)["chat_template"];
  if (!isJsonArray(stored)) return isJsonObject(stored) ? ["chat_template", name] : ["chat_template"];
  return ["chat_template", stored.findLastIndex((entry) => isJsonObject(entry) && entry["name"] === name), "template"];
}

/** With links resolved, as far as the path exists. */
export function realPath(path: string): string {
  return existsSync(path) || dirname(path) === path
    ? realpathSync(path)
    : join(realPath(dirname(path)), basename(path));
}

/** Throws if writing `names` into `output` would touch the source. */
export function assertApart(source: ModelFiles, output: string, names: readonly string[]): void {
  if (existsSync(output) && !isFolder(output)) throw new ChatgateError(`${output} is a file; --output takes a folder`);
  const held = foldersOf(source).flatMap(({ folder }) => folder.names.map((name) => folder.file(name)));
  const taken = [source.path, ...held].map(realPath);
  for (const path of ["", ...names].map((name) => join(output, name))) {
    const real = realPath(path);
    if (taken.some((each) => real === each || real.startsWith(each + sep)))
      throw new ChatgateError(`${path} belongs to the source, which fix never writes to; give --output another folder`);
  }
}

export async function writeFiles(output: string, files: ReadonlyMap<string, string>): Promise<void> {
  await mkdir(output, { recursive: true });
  for (const [name, text] of files) await writeWhole(join(output, name), text);
}
