import type { FileRepair } from "./file-repair.ts";
import { readTokenizerFile, TOKENIZER_FILE } from "../../model/tokenizer/tokenizer-file.ts";
import { isJsonObject } from "../../jinja/json.ts";

export const savedLength: FileRepair = {
  id: "saved-length",
  summary: "The tokenizer no longer cuts or pads texts",
  rules: ["length-saved"],
  propose(folder) {
    const pipeline = folder.has(TOKENIZER_FILE) ? readTokenizerFile(folder).pipeline : {};
    return ["truncation", "padding"]
      .filter((key) => isJsonObject(pipeline[key]))
      .map((key) => ({ file: TOKENIZER_FILE, path: [key], value: null }));
  },
};
