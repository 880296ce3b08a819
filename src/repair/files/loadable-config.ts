import type { FileRepair, Setting } from "./file-repair.ts";
import { TOKENIZER_CONFIG } from "../../model/tokenizer/settings.ts";
import { isJsonArray, type Json } from "../../jinja/json.ts";

export const loadableConfig: FileRepair = {
  id: "loadable-config",
  summary: "The tokenizer's config is written so that transformers 4 and 5 both load it",
  rules: ["config-unloadable"],
  propose(folder) {
    const config = folder.json(TOKENIZER_CONFIG);
    const setting = (key: string, value: Json | undefined): Setting => ({ file: TOKENIZER_CONFIG, path: [key], value });
    const { extra_special_tokens: extra, additional_special_tokens: additional = [], tokenizer_class: name } = config;
    const settings: Setting[] = [];
    if (isJsonArray(extra) && (additional === null || isJsonArray(additional))) {
      const tokens = [...new Set([...(additional ?? []), ...extra])];
      settings.push(setting("extra_special_tokens", undefined), setting("additional_special_tokens", tokens));
    }
    if (typeof name === "string" && name.endsWith("Backend") && !config["auto_map"])
      settings.push(setting("tokenizer_class", "PreTrainedTokenizerFast"));
    return settings;
  },
};
