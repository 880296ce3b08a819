import { hasRightValue, type FileRepair, type Setting } from "./file-repair.ts";
import { isJsonArray, isJsonObject, type Json } from "../../jinja/json.ts";
import { TEKKEN } from "../../model/tokenizer/formats/tekken.ts";
import { readTokenizerFile, TOKENIZER_FILE } from "../../model/tokenizer/tokenizer-file.ts";

const STEP = "pre_tokenizer";

export const tekkenPattern: FileRepair = {
  id: "tekken-pattern",
  summary: "tokenizer.json splits text as tekken.json does",
  rules: ["tokenizers-disagree"],
  takes: hasRightValue,
  changesIds: true,
  propose(folder) {
    const { config } = folder.json(TEKKEN);
    const [path, another] = splitsIn(readTokenizerFile(folder).pipeline[STEP], [STEP]);
    if (!path || another || !isJsonObject(config)) return [];
    return [{ file: TOKENIZER_FILE, path: [...path, "pattern", "Regex"], value: config["pattern"] }];
  },
};

function splitsIn(step: Json | undefined, path: Setting["path"]): Setting["path"][] {
  if (!isJsonObject(step)) return [];
  const { type, pretokenizers: inner } = step;
  if (isJsonArray(inner)) return inner.flatMap((each, index) => splitsIn(each, [...path, "pretokenizers", index]));
  return type === "Split" ? [path] : [];
}
