import { hasRightValue, type FileRepair, type Setting } from "./file-repair.ts";
import { readTokenizerFile, TOKENIZER_FILE } from "../../model/tokenizer/tokenizer-file.ts";
import { isJsonArray, isJsonObject, type Json } from "../../jinja/json.ts";
import { TOKENIZER_CONFIG } from "../../model/pinned-files.ts";

export const addedEos: FileRepair = {
  id: "added-eos",
  summary: "The tokenizer no longer puts a token after every text",
  rules: ["tokens-added"],
  takes: hasRightValue,
  propose(folder) {
    const isDeclared = folder.json(TOKENIZER_CONFIG)["add_eos_token"] === true;
    const processor = folder.has(TOKENIZER_FILE) ? readTokenizerFile(folder).pipeline["post_processor"] : undefined;
    return [
      ...(isDeclared ? [{ file: TOKENIZER_CONFIG, path: ["add_eos_token"], value: false }] : []),
      ...endingWithText(processor, ["post_processor"]),
    ];
  },
};

function endingWithText(processor: Json | undefined, path: Setting["path"]): Setting[] {
  if (!isJsonObject(processor)) return [];
  const { processors, single } = processor;
  if (isJsonArray(processors))
    return processors.flatMap((each, index) => endingWithText(each, [...path, "processors", index]));
  if (!isJsonArray(single)) return [];
  const end = single.findLastIndex((piece) => isJsonObject(piece) && "Sequence" in piece) + 1;
  return end > 0 && end < single.length
    ? [{ file: TOKENIZER_FILE, path: [...path, "single"], value: single.slice(0, end) }]
    : [];
}
