import type { FileRepair } from "./file-repair.ts";
import { TOKENIZER_CONFIG } from "../../model/tokenizer/settings.ts";

const GENERIC = "PreTrainedTokenizerFast";

export const genericClass: FileRepair = {
  id: "generic-class",
  summary: "transformers reads tokenizer.json as it is, not as a class made for another vocabulary",
  rules: ["class-mismatch", "file-accident"],
  takes: ({ message }) => message.includes(GENERIC),
  changesIds: true,
  propose: () => [{ file: TOKENIZER_CONFIG, path: ["tokenizer_class"], value: GENERIC }],
};
