import type { FileRepair } from "./file-repair.ts";
import { stopsAt } from "../../checks/contract/stops.ts";
import { endingsOf, terminatorOf } from "../../probe/turns.ts";
import { isMarker } from "../../conversation/markers.ts";
import { GENERATION_CONFIG } from "../../model/pinned-files.ts";

export const unlistedStop: FileRepair = {
  id: "unlisted-stop",
  summary: "Generation stops on the token that ends a turn",
  rules: ["stop-token-unlisted", "stop-tokens-missing"],
  async propose(_folder, { prober, subject: { model } }) {
    const list = model.files.stopLists.find(({ effective }) => effective) ?? { file: "", effective: true, tokens: [] };
    const { tokenizer } = model;
    const listed = list.tokens.filter((token) => typeof token === "number");
    const ids = new Set(listed);
    for (const { ending } of endingsOf(prober)) {
      if (!tokenizer || (await stopsAt(ending, { ...list, tokens: [...ids] }, tokenizer))) continue;
      const terminator = terminatorOf(ending);
      const [token, another] = isMarker(terminator) ? await tokenizer.tokenize(terminator) : [];
      if (token && !another) ids.add(token.id);
    }
    return ids.size > listed.length ? [{ file: GENERATION_CONFIG, path: ["eos_token_id"], value: [...ids] }] : [];
  },
};
