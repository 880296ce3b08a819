import { hasRightValue, type FileRepair } from "./file-repair.ts";
import { CLASS_KEY } from "../../model/tokenizer/accidents.ts";
import { TOKENIZER_CONFIG } from "../../model/pinned-files.ts";

export const genericClass: FileRepair = {
  id: "generic-class",
  summary: "transformers reads tokenizer.json as it is, not as a class made for another vocabulary",
  rules: ["class-mismatch", "file-accident"],
  takes: hasRightValue,
  changesIds: true,
  propose: () => [{ file: TOKENIZER_CONFIG, path: [CLASS_KEY], value: "PreTrainedTokenizerFast" }],
};
