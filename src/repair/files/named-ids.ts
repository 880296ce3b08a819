import { hasRightValue, type FileRepair, type Setting } from "./file-repair.ts";
import { GENERATION_CONFIG } from "../../model/pinned-files.ts";
import { missingPiece } from "../../model/tokenizer/tokenizer.ts";

export const namedIds: FileRepair = {
  id: "named-ids",
  summary: "An id that the vocabulary lacks becomes that of the token which the tokenizer names",
  rules: ["id-out-of-range", "stop-token-unknown"],
  takes: hasRightValue,
  async propose(folder, { subject: { model } }) {
    const { tokenizer, files } = model;
    if (!tokenizer) return [];
    const { addedTokens } = await tokenizer.vocabulary();
    const settings: Setting[] = [];
    for (const file of [folder.configName, GENERATION_CONFIG]) {
      for (const name of ["bos_token", "eos_token", "pad_token"]) {
        const given = folder.json(file)[`${name}_id`];
        const ids = [given ?? []].flat().filter((id) => typeof id === "number");
        const right = addedTokens.find(({ content }) => content === files.specialTokens[name])?.id;
        const pieces = await tokenizer.pieces(ids.map((id) => Math.max(0, id)));
        const mended = ids.map((id, index) => (id < 0 || pieces[index] === missingPiece(id) ? (right ?? id) : id));
        if (mended.some((id, index) => id !== ids[index]))
          settings.push({ file, path: [`${name}_id`], value: Array.isArray(given) ? [...new Set(mended)] : mended[0] });
      }
    }
    return settings;
  },
};
