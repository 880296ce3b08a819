import { DEFAULT_TRANSFORMERS, NEWER_TRANSFORMERS } from "../../chat/transformers.ts";
import type { ModelFolder } from "../model-folder.ts";
import { SANITIZE, sanitizingIn } from "../sanitized.ts";
import { GENERIC_CLASS } from "./classes.ts";
import { defineTokenizer, type FolderDefinition } from "./definition.ts";
import { asksForMistralFix } from "./mistral-regex.ts";
import { readSettings, type Settings } from "./settings.ts";
import { isDeepStrictEqual } from "node:util";

/** How the newer release of transformers tokenizes a folder otherwise than the default one, which made `definition`. */
export function newerTokenizing(
  folder: ModelFolder,
  settings: Settings,
  { behaviour, file }: FolderDefinition,
): string | undefined {
  if (folder.transformers !== DEFAULT_TRANSFORMERS) return undefined;
  if (sanitizingIn(settings.values).byDefault)
    return `it obeys "${SANITIZE}", so control tokens in messages become plain text`;
  const newerFolder = folder.readBy(NEWER_TRANSFORMERS);
  const newer = readSettings(newerFolder);
  const sameFix = asksForMistralFix(folder, settings.values) === asksForMistralFix(newerFolder, newer.values);
  const sameClass = newer.className === settings.className;
  const sameExtras = isDeepStrictEqual(newer.unnamed, settings.unnamed);
  if (sameFix && sameClass && sameExtras && file.names.includes("tokenizer.json")) return undefined;

  const other = defineTokenizer(newerFolder, newer);
  if (!("reason" in other) && JSON.stringify(other.behaviour) === JSON.stringify(behaviour)) return undefined;
  const shown = (name: string): string => (name === GENERIC_CLASS ? "the generic class" : name);
  if (!sameClass) return `it takes ${shown(newer.className)} in place of ${shown(settings.className)}`;
  if (!sameFix) return 'it skips "fix_mistral_regex" for this kind of model';
  return sameExtras
    ? `it converts ${file.names.join()} in another way`
    : 'it adds the tokens of "additional_special_tokens"';
}
