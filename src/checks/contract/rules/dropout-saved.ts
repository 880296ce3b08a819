import { readTokenizerFile, TOKENIZER_FILE } from "../../../model/tokenizer/tokenizer-file.ts";
import { SOUND } from "../../example.ts";
import { defineRule } from "../../rule.ts";
import { fileFault, foldersIn } from "../files.ts";
import type { ContractSearch } from "../rule.ts";

export const dropoutSaved = defineRule<ContractSearch>({
  check: "contract",
  id: "dropout-saved",
  severity: "high",
  since: 2,
  finds: "BPE dropout that a training run left in `tokenizer.json`.",
  why: "One prompt gets other ids each time, so answers vary and no cached prefix is found again.",
  repair: 'Set "dropout" under "model" to null.',
  faulty: { files: { "model/tokenizer.json": { model: { type: "BPE", dropout: 0.1, vocab: { a: 0 }, merges: [] } } } },
  sound: SOUND,
  inModel: (context) =>
    foldersIn(context).flatMap((opened) => {
      const { dropout } = opened.folder.has(TOKENIZER_FILE) ? readTokenizerFile(opened.folder).model : {};
      const chance = Number(dropout ?? 0);
      if (!(chance > 0)) return [];
      const message = `"model.dropout" in ${TOKENIZER_FILE} skips each merge with a chance of ${chance}, so ids are random; set it to null`;
      return fileFault(opened, TOKENIZER_FILE, message);
    }),
});
