import type { FileRepair } from "./file-repair.ts";
import { TOKENIZER_FILE } from "../../model/tokenizer/tokenizer-file.ts";

export const savedDropout: FileRepair = {
  id: "saved-dropout",
  summary: "The tokenizer no longer skips merges at random",
  rules: ["dropout-saved"],
  changesIds: true,
  propose: () => [{ file: TOKENIZER_FILE, path: ["model", "dropout"], value: null }],
};
