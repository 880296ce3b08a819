import { normalizeNewlines } from "../jinja/position.ts";
import { sha256 } from "./hash.ts";
import type { ModelFiles, TemplateCopy } from "./model.ts";

/** `text` is as stored. Python turns a file's line ends into LF as it reads them, but not those inside a value. */
export function templateCopy(stored: Omit<TemplateCopy, "pin" | "carriageReturns">): TemplateCopy {
  const text = stored.embedded ? stored.text : normalizeNewlines(stored.text);
  return { ...stored, text, pin: sha256(text), carriageReturns: stored.text.includes("\r") };
}

export const OVERRIDE_LABEL = "override";

/** A loaded template goes by its name, unless that could be taken for another copy's label. */
export function labelled(role: TemplateCopy["role"], { file, name }: Pick<TemplateCopy, "file" | "name">): string {
  return role === "loaded" && name !== OVERRIDE_LABEL && /^[^#]+$/.test(name) ? name : `${file}#${name}`;
}

/** Those that transformers renders with: the tokenizer's, or where it has none, those of the folder's processor. */
export function ownTemplates({ templates, fileHashes }: ModelFiles): TemplateCopy[] {
  const having = (wanted: TemplateCopy["role"]): TemplateCopy[] => templates.filter(({ role }) => role === wanted);
  const loaded = having("loaded");
  const hasProcessor = (): boolean => Object.keys(fileHashes).some((name) => name.endsWith("processor_config.json"));
  return loaded.length === 0 && hasProcessor() ? having("processor") : loaded;
}
