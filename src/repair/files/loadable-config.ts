import { hasRightValue, type FileRepair, type Setting } from "./file-repair.ts";
import { isJsonArray, isJsonObject, type Json } from "../../jinja/json.ts";
import { DEMANDS } from "../../checks/contract/loadable.ts";
import { TOKENIZER_CONFIG } from "../../model/pinned-files.ts";

const [EXTRA, ADDITIONAL] = ["extra_special_tokens", "additional_special_tokens"];

export const loadableConfig: FileRepair = {
  id: "loadable-config",
  summary: "The configs are written so that transformers 4 and 5 both load them",
  rules: ["config-unloadable"],
  takes: hasRightValue,
  propose(folder) {
    const config = folder.json(TOKENIZER_CONFIG);
    const setting = (key: string, value: Json | undefined): Setting => ({ file: TOKENIZER_CONFIG, path: [key], value });
    const { extra_special_tokens: extra, additional_special_tokens: additional, tokenizer_class: name } = config;
    const settings: Setting[] = [];
    if (extra === null || (isJsonArray(extra) && !isJsonObject(additional))) settings.push(setting(EXTRA, undefined));
    if (isJsonArray(extra) && !isJsonObject(additional))
      settings.push(setting(ADDITIONAL, [...new Set([...(isJsonArray(additional) ? additional : []), ...extra])]));
    if (isJsonObject(additional) && extra === undefined)
      settings.push(setting(ADDITIONAL, undefined), setting(EXTRA, additional));
    if (typeof name === "string" && name.endsWith("Backend") && !config["auto_map"])
      settings.push(setting("tokenizer_class", "PreTrainedTokenizerFast"));
    for (const { file, keys, refuses } of DEMANDS.filter(({ remedy }) => remedy === "remove")) {
      const values = folder.json(file);
      for (const key of keys.filter((each) => values[each] !== undefined && refuses(values[each], values)))
        settings.push({ file, path: [key], value: undefined });
    }
    return settings;
  },
};
