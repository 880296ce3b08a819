import { copyFileSync, readdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { gunzipSync } from "node:zlib";
import { parseJson } from "../../src/chat/json.ts";
import { references } from "./references.js";
import { scratchFolder } from "./scratch.js";

export const CORPUS_CLOCK = new Date(2026, 2, 5, 14, 7, 9);
export const CORPUS_TOKENS = { bos_token: "<s>", eos_token: "</s>" };

export const corpusPath = (...parts) => join(references.corpus, ...parts);
export const corpusText = (...parts) => readFileSync(corpusPath(...parts), "utf8");
export const corpusTemplateNames = () => readdirSync(corpusPath("templates")).toSorted();

export function corpusRows(name) {
  const bytes = readFileSync(corpusPath(name));
  const text = (name.endsWith(".gz") ? gunzipSync(bytes) : bytes).toString();
  return text
    .trimEnd()
    .split("\n")
    .map((line) => parseJson(line));
}

/** Builds one of the model folders of models.json, in a new temporary folder unless one is given. */
export function corpusModel(name, folder = scratchFolder()) {
  const model = JSON.parse(corpusText("models.json"))[name];
  const files = join(references.tokenizers, model.package.replace(/@[\d.]+$/, ""), "models");
  for (const file of ["tokenizer.json", "tokenizer_config.json"]) copyFileSync(join(files, file), join(folder, file));
  writeFileSync(join(folder, "chat_template.jinja"), corpusText("templates", model.template));
  writeFileSync(join(folder, "config.json"), JSON.stringify({ model_type: model.model_type }));
  return folder;
}
