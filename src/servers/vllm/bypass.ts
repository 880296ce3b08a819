import { listAt } from "../../conversation/fields.ts";
import { ModelFolder } from "../../model/model-folder.ts";
import type { ModelFiles } from "../../model/model.ts";
import { weightFiles } from "../../model/weights.ts";
import { basename } from "node:path";

/** vLLM goes by these names in config.json, so nothing in a template can tell. */
const HARMONY_TYPE = "gpt_oss";
const OWN_ENCODERS = /^(Alpamayo2Super|MoonshotKimiaFor|KimiK3For|DeepseekV(32|4|41)For|InklingFor)/;
const MISTRAL_VOCABULARY = /^(tekken\.json|tokenizer\.model\.v.*)$/;
const MISTRAL_WEIGHTS = /^consolidated.*\.safetensors$/;
/** Markers of the formats that vLLM writes itself for the models that introduced them. */
const OWN_FORMATS = /<\|channel\|>|\[AVAILABLE_TOOLS\]|\[SYSTEM_PROMPT\]|｜DSML｜/;

const hasConfig = ({ kind }: ModelFiles): boolean => kind === "folder" || kind === "hub";

export function bypass(files: ModelFiles): string | undefined {
  if (!hasConfig(files)) return undefined;
  const folder = new ModelFolder(files.path);
  const { model_type: type, architectures } = folder.json("config.json");
  if (type === HARMONY_TYPE) return "Harmony";
  if (listAt(architectures).some((name) => typeof name === "string" && OWN_ENCODERS.test(name)))
    return "code of its own";
  if (!folder.names.some((name) => MISTRAL_VOCABULARY.test(name))) return undefined;
  // It also looks for Mistral's own weights. A copy without any weights cannot show that the deployed one lacks them.
  const weights = weightFiles(files).map((path) => basename(path));
  return weights.length === 0 || weights.some((name) => MISTRAL_WEIGHTS.test(name)) ? "mistral-common" : undefined;
}

export function doubt(files: ModelFiles): string | undefined {
  if (hasConfig(files) || !files.templates.some(({ text }) => OWN_FORMATS.test(text))) return undefined;
  return "vllm ignores the template for some models of this format, and builds their prompts itself. This source does not say which model it is for: name the model's folder to be sure.";
}
