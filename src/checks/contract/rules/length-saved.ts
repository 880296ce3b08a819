import { isJsonObject, type JsonObject } from "../../../jinja/json.ts";
import { readTokenizerFile, TOKENIZER_FILE } from "../../../model/tokenizer/tokenizer-file.ts";
import { SOUND } from "../../example.ts";
import { defineRule } from "../../rule.ts";
import { fileFault, foldersIn } from "../files.ts";
import type { ContractSearch } from "../rule.ts";

const EFFECTS = {
  truncation: ({ max_length: length }: JsonObject) => `cuts every text to ${Number(length)} tokens`,
  padding({ strategy }: JsonObject) {
    const length = isJsonObject(strategy) ? strategy["Fixed"] : undefined;
    return length === undefined
      ? "pads texts that are tokenized together"
      : `pads every text to ${Number(length)} tokens`;
  },
};

const truncation = { direction: "Right", max_length: 512, strategy: "LongestFirst", stride: 0 };

export const lengthSaved = defineRule<ContractSearch>({
  check: "contract",
  id: "length-saved",
  severity: "medium",
  since: 2,
  finds: "Truncation or padding that a training or calibration run left in `tokenizer.json`.",
  why: "A server that uses the file as it is cuts long prompts, or adds pad tokens to them, without a word.",
  repair: 'Set "truncation" and "padding" to null.',
  faulty: { files: { "model/tokenizer.json": { truncation } } },
  sound: SOUND,
  inModel: (context) =>
    foldersIn(context).flatMap((opened) => {
      const pipeline = opened.folder.has(TOKENIZER_FILE) ? readTokenizerFile(opened.folder).pipeline : {};
      return Object.entries(EFFECTS).flatMap(([key, effectOf]) => {
        const saved = pipeline[key];
        if (!isJsonObject(saved)) return [];
        return fileFault(opened, TOKENIZER_FILE, `"${key}" in ${TOKENIZER_FILE} ${effectOf(saved)}; set it to null`);
      });
    }),
});
