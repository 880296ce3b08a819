import { positionAt } from "../../jinja/position.ts";
import { CONFIG_VERSION } from "./schema.ts";
import { isMap, parseDocument, stringify } from "yaml";

export const NEW_CONFIG = `version: ${CONFIG_VERSION}
# Other engines that render every case, to compare with transformers.
engines: [huggingface-jinja]
# Checks whose findings do not block.
warn: [portability, parity]
`;

/** Adds a model to a config's text. What the user wrote stays as it is, comments and line endings too. */
export function withModel(config: string, name: string, entry: object): string {
  const text = config.replaceAll("\r\n", "\n").replace(/(?<!\n)$/, "\n");
  const edited = appendedInPlace(text, name, entry) ?? rewritten(text, name, entry);
  return config.includes("\r\n") ? edited.replaceAll("\n", "\r\n") : edited;
}

function appendedInPlace(text: string, name: string, entry: object): string | undefined {
  const models = parseDocument(text).get("models");
  if (!isMap(models) || models.flow || !models.range) return undefined;
  const indent = positionAt(text, models.range[0]).column - 1;
  const lines = stringify(new Map([[name, entry]]), { indent: Math.max(indent, 2), lineWidth: 0 });
  const end = text.indexOf("\n", models.range[1] - 1) + 1;
  return text.slice(0, end) + lines.replaceAll(/^(?=.)/gm, " ".repeat(indent)) + text.slice(end);
}

/** For `models` that is absent, empty or in braces, where there is no line to follow. */
function rewritten(text: string, name: string, entry: object): string {
  const document = parseDocument(text);
  const models = document.get("models", true);
  if (isMap(models) && models.items.length > 0) models.set(name, document.createNode(entry));
  else {
    const block = document.createNode(new Map([[name, entry]]));
    const { commentBefore, comment } = (models ?? {}) as { commentBefore?: string; comment?: string };
    block.commentBefore = [commentBefore, comment].filter(Boolean).join("\n") || null;
    document.set("models", block);
  }
  return document.toString({ lineWidth: 0, flowCollectionPadding: false });
}
