// A GGUF is never rewritten here. llama.cpp's own script, from the Python package `gguf`, copies the tensors.
import type { Metadata } from "../../model/gguf/metadata.ts";
import type { ModelFiles } from "../../model/model.ts";
import { shellWord } from "../flags/shell.ts";
import { DEFAULT_TEMPLATE_FILE, realPath } from "./output.ts";
import { basename, join, resolve } from "node:path";

/** The script takes several templates only in this form. */
const TEMPLATE_LIST = "chat_templates.json";

/** Adds to `files` what the command reads. `header` has the keys that were set or removed. */
export function ggufCommands(
  { kind, path, hub, templates }: ModelFiles,
  header: Metadata,
  files: Map<string, string>,
  output: string,
): string[] {
  if (kind !== "gguf") return [];
  const options = Object.entries(header).flatMap(([key, id]) =>
    id === undefined
      ? ["--remove-metadata", key]
      : ["--special-token-by-id", key.replace(/^.*\.|_token_id$/g, ""), String(Number(id))],
  );
  const loaded = templates.filter(({ role }) => role === "loaded");
  if (files.size > 0 && loaded.some(({ name }) => name !== "default")) {
    const list = loaded.map(({ name, text }) => ({ name, template: text }));
    files.set(TEMPLATE_LIST, `${JSON.stringify({ chat_template: list }, undefined, 2)}\n`);
    options.push("--chat-template-config", join(output, TEMPLATE_LIST));
  } else if (files.size > 0) options.push("--chat-template-file", join(output, DEFAULT_TEMPLATE_FILE));
  if (options.length === 0) return [];
  // Of a file on the Hub only the header was fetched.
  const from = hub ? basename(path) : path;
  const copy = join(output, basename(path));
  const to = realPath(resolve(copy)) === realPath(resolve(from)) ? copy.replace(/\.gguf$/i, ".fixed.gguf") : copy;
  return [["gguf-new-metadata", from, to, ...options].map(shellWord).join(" ")];
}
