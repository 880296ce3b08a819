import type { ModelFiles } from "../../model/model.ts";
import { weightFiles } from "../../model/weights.ts";
import { architectureOf, folderOf } from "../openai.ts";
import { basename } from "node:path";

/** vLLM goes by these names in config.json, so nothing in a template can tell. */
const HARMONY_TYPE = "gpt_oss";
const OWN_ENCODERS = /^(Alpamayo2Super|MoonshotKimiaFor|KimiK3For|DeepseekV(32|4|41)For|InklingFor)/;
const MISTRAL_VOCABULARY = /^(tekken\.json|tokenizer\.model\.v.*)$/;
const MISTRAL_WEIGHTS = /^consolidated.*\.safetensors$/;
/** Markers of the formats that vLLM writes itself for the models that introduced them. */
const OWN_FORMATS = /<\|channel\|>|\[AVAILABLE_TOOLS\]|\[SYSTEM_PROMPT\]|｜DSML｜/;

export function bypass(files: ModelFiles): string | undefined {
  const folder = folderOf(files);
  if (!folder) return undefined;
  if (folder.config["model_type"] === HARMONY_TYPE) return "Harmony";
  if (OWN_ENCODERS.test(architectureOf(folder))) return "code of its own";
  if (!folder.names.some((name) => MISTRAL_VOCABULARY.test(name))) return undefined;
  // It also looks for Mistral's own weights. A copy without any weights cannot show that the deployed one lacks them.
  const weights = weightFiles(files).map((path) => basename(path));
  return weights.length === 0 || weights.some((name) => MISTRAL_WEIGHTS.test(name)) ? "mistral-common" : undefined;
}

export function doubt(files: ModelFiles): string | undefined {
  const isKnown = folderOf(files)?.config["model_type"] !== undefined;
  if (isKnown || !files.templates.some(({ text }) => OWN_FORMATS.test(text))) return undefined;
  return "vllm ignores the template for some models of this format, and builds their prompts itself. This source does not say which model it is for: name the model's folder, with its config.json, to be sure.";
}
