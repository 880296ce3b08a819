// A template that keeps every contract, and models that are one edit away from it.
import { BUILT_IN_CASES } from "../../src/conversation/built-in-cases.ts";
import { checkContracts } from "../../src/checks/contract/check.ts";
import { openModel } from "../../src/model/open.ts";
import { readFileSync } from "node:fs";
import { byteLevelJson, tinyFolder } from "../model/tiny-tokenizers.js";

export const SOUND = readFileSync(new URL("sound.jinja", import.meta.url), "utf8");

export function edited(before, after, template = SOUND) {
  if (!template.includes(before)) throw new Error(`the template has no ${before}`);
  return template.replace(before, () => after);
}

const { added_tokens: markers } = byteLevelJson();
export const idOf = (marker) => markers.find(({ content }) => content === marker).id;

const BOS = "<|endoftext|>";
const ADDS_BOS = {
  type: "TemplateProcessing",
  single: [{ SpecialToken: { id: BOS, type_id: 0 } }, { Sequence: { id: "A", type_id: 0 } }],
  pair: [{ Sequence: { id: "A", type_id: 0 } }, { Sequence: { id: "B", type_id: 1 } }],
  special_tokens: { [BOS]: { id: BOS, ids: [idOf(BOS)], tokens: [BOS] } },
};

export const TOKENIZER_CONFIG = { bos_token: BOS, eos_token: "<|im_end|>" };

export const folderWith = (template, files = {}) =>
  tinyFolder({
    "tokenizer.json": byteLevelJson(undefined, { post_processor: ADDS_BOS }),
    "tokenizer_config.json": TOKENIZER_CONFIG,
    "generation_config.json": { eos_token_id: idOf("<|im_end|>") },
    "chat_template.jinja": template,
    ...files,
  });

/** `cases` are the user's own, by name. */
export async function subjectOf(template, { files, cases = {}, variables = {} } = {}) {
  const own = Object.entries(cases).map(([name, request]) => ({ name, kind: "user", request }));
  return { model: await openModel(folderWith(template, files), {}), cases: [...BUILT_IN_CASES, ...own], variables };
}

/** The list of a template's own refusals holds no fault. */
export const isFault = ({ rule, severity }) => rule !== "request-refused" || severity !== "low";

export async function contractsOf(template, options = {}) {
  return (await checkContracts(await subjectOf(template, options), options)).findings.filter(isFault);
}

export const user = (content) => ({ role: "user", content });
export const assistant = (content, more) => ({ role: "assistant", content, ...more });
export const call = (id, values = { city: "Oslo" }) => ({
  id,
  type: "function",
  function: { name: "weather", arguments: values },
});
export const result = (id, content = "Rain") => ({ role: "tool", tool_call_id: id, content });
export const asking = (...messages) => ({ messages, add_generation_prompt: true });
