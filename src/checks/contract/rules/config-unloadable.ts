import { stringifyJson } from "../../../chat/json.ts";
import { isJsonArray, isJsonObject, type Json } from "../../../jinja/json.ts";
import { quote } from "../../../jinja/visible.ts";
import { defineRule } from "../../rule.ts";
import { fileFault, foldersIn } from "../files.ts";
import { DEMANDS } from "../loadable.ts";
import type { ContractSearch, Fault } from "../rule.ts";
import { MODEL_CONFIG } from "../../../model/pinned-files.ts";

export const configUnloadable = defineRule<ContractSearch>({
  check: "contract",
  id: "config-unloadable",
  severity: "medium",
  since: 2,
  finds: "A value in a config that stops transformers 4 or 5 from loading the model.",
  why: "Servers are spread over both versions, and one that cannot load the files does not start.",
  repair: "Write the value in the form that the message gives, which both versions load.",
  faulty: { files: { "model/tokenizer_config.json": { extra_special_tokens: ["<|im_start|>"] } } },
  sound: { files: { "model/tokenizer_config.json": { additional_special_tokens: ["<|im_start|>"] } } },
  inModel: (context) =>
    foldersIn(context).flatMap((opened) => {
      const { transformers_version: savedBy } = opened.folder.config;
      const needsFive = typeof savedBy === "string" && Number.parseInt(savedBy) >= 5;
      const faults = new Map<string, Fault>();
      for (const { file: usual, keys, version, refuses, right, remedy } of DEMANDS) {
        const file = usual === MODEL_CONFIG ? opened.folder.configName : usual;
        const config = opened.folder.json(file);
        for (const key of keys) {
          const value = config[key];
          if (value === undefined || faults.has(file + key) || !refuses(value, config)) continue;
          const message = `"${key}" in ${file} is ${shown(value)}, which transformers ${version ?? "4 and 5"} cannot load; ${right}`;
          // A model that says it is for version 5 promises nothing for 4.
          faults.set(file + key, {
            ...fileFault(opened, file, message, remedy && key),
            blocks: !(version === 4 && needsFive),
          });
        }
      }
      return [...faults.values()];
    }),
});

function shown(value: Json): string {
  if (isJsonArray(value)) return "a list";
  if (isJsonObject(value)) return "a mapping";
  return typeof value === "string" ? quote(value) : stringifyJson(value);
}
