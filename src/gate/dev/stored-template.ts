// The edited template's place on disk: a file of its own, or a value in a JSON file.
import { ChatgateError } from "../../chat/errors.ts";
import { fileError, shownPath } from "../../fleet/files.ts";
import { normalizeNewlines } from "../../jinja/position.ts";
import type { ModelFiles, TemplateCopy } from "../../model/model.ts";
import { textOf } from "../../model/read.ts";
import { writeWhole } from "../../model/write.ts";
import { findNodeAtLocation, parseTree, type Node } from "jsonc-parser";
import { realpathSync } from "node:fs";

/** A snapshot's files are links to blobs, which are named by their hashes and shared between revisions. */
const IN_HUB_CACHE = /[\\/]models--[^\\/]+[\\/](?:blobs|snapshots)[\\/]/;

/** The Hub's files are a cache, even when they are named by their path, and a GGUF cannot be edited in place. */
export function isWritable({ hub }: ModelFiles, { role, embedded, file }: TemplateCopy): boolean {
  const isEditable = role === "override" || (!hub && (!embedded || /\.json$/i.test(file)));
  return isEditable && !IN_HUB_CACHE.test(realpathSync(file));
}

/** The page asks several times a second, and a tokenizer config may take longer to parse than a keystroke may wait. */
const lastRead = new WeakMap<TemplateCopy, { readonly whole: string; readonly text: string }>();

export function storedText(copy: TemplateCopy, whole = textOf(copy.file)): string {
  const last = lastRead.get(copy);
  if (last?.whole === whole) return last.text;
  const text = normalizeNewlines(copy.embedded ? (valueOf(copy, whole).value as string) : whole);
  lastRead.set(copy, { whole, text });
  return text;
}

/** Writes nothing, and gives false, unless the file still holds `base`. Its line ends and other keys stay. */
export async function saveTemplate(copy: TemplateCopy, text: string, base: string): Promise<boolean> {
  const whole = textOf(copy.file);
  if (storedText(copy, whole) !== base) return false;
  await writeWhole(copy.file, rewritten(copy, whole, text)).catch((error: unknown) => {
    throw fileError("write", shownPath(copy.file), error);
  });
  return true;
}

function rewritten(copy: TemplateCopy, whole: string, text: string): string {
  const endingAs = (stored: string): string => (stored.includes("\r\n") ? text.replaceAll("\n", "\r\n") : text);
  if (!copy.embedded) return endingAs(whole);
  const node = valueOf(copy, whole);
  return (
    whole.slice(0, node.offset) +
    JSON.stringify(endingAs(node.value as string)) +
    whole.slice(node.offset + node.length)
  );
}

/** `chat_template` is one text, a list of named ones, or an object of them. */
function valueOf({ file, name }: TemplateCopy, json: string): Node {
  const at = (node: Node | undefined, key: string): Node | undefined => node && findNodeAtLocation(node, [key]);
  const all = at(parseTree(json), "chat_template");
  const listed = all?.type === "array" ? all.children?.findLast((each) => at(each, "name")?.value === name) : undefined;
  const node = all?.type === "string" ? all : (at(listed, "template") ?? at(all, name));
  if (node?.type !== "string") throw new ChatgateError(`${shownPath(file)} no longer holds the ${name} template`);
  return node;
}
