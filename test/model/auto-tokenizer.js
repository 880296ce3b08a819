import { isRefusal } from "../../src/chat/attempt.ts";
import { NEWER_TRANSFORMERS } from "../../src/chat/transformers.ts";
import { openModel } from "../../src/model/open.ts";
import { execFileSync } from "node:child_process";
import { join } from "node:path";
import { references } from "../support/references.js";

/** What the real AutoTokenizer makes of each `{folder, texts, requests, prompts}`. */
export function autoTokenizer(jobs, transformers) {
  const python = transformers === NEWER_TRANSFORMERS ? references.python : references.baselinePython;
  const output = execFileSync(python, [join(import.meta.dirname, "auto-tokenizer.py")], {
    input: JSON.stringify(jobs),
    env: { ...process.env, TRANSFORMERS_VERBOSITY: "critical", HF_HUB_OFFLINE: "1", TIKTOKEN_CACHE_DIR: "" },
    stdio: "pipe",
    maxBuffer: 2 ** 28,
  });
  return JSON.parse(output);
}

/** The same facts from chatgate. */
export async function ourTokenizer({ folder, texts = [], requests = [], prompts = [] }, transformers) {
  const model = await openModel(folder, { transformers });
  const { addedTokens, prefixIds } = await model.tokenizer.vocabulary();
  const loaded = model.files.templates.filter(({ role }) => role === "loaded");
  const refused = (error) => (isRefusal(error) ? "refused" : Promise.reject(error));
  const facts = {
    specialTokens: model.files.specialTokens,
    templates: Object.fromEntries(loaded.map(({ name, text }) => [name, text])),
    added: Object.fromEntries(addedTokens.map(({ content, id }) => [content, id])),
    prefixIds,
    ids: await Promise.all(texts.map(async (text) => (await model.tokenizer.tokenize(text)).map(({ id }) => id))),
    chats: await Promise.all(requests.map((request) => model.encodeWithMask(request).catch(refused))),
    prompts: await Promise.all(prompts.map((request) => model.encode(request).catch(refused))),
  };
  await model.tokenizer.release();
  return facts;
}
