import { execFileSync } from "node:child_process";
import { join } from "node:path";
import { isRefusal } from "../../src/chat/attempt.ts";
import { openModel } from "../../src/model/open.ts";
import { references } from "../support/references.js";

/** What the real AutoTokenizer makes of each `{folder, texts, requests}`. */
export function autoTokenizer(jobs) {
  const output = execFileSync(references.baselinePython, [join(import.meta.dirname, "auto-tokenizer.py")], {
    input: JSON.stringify(jobs),
    env: { ...process.env, TRANSFORMERS_VERBOSITY: "critical", HF_HUB_OFFLINE: "1" },
    stdio: "pipe",
    maxBuffer: 2 ** 28,
  });
  return JSON.parse(output);
}

/** The same facts from chatgate. */
export async function ourTokenizer({ folder, texts = [], requests = [] }) {
  const model = await openModel(folder);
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
  };
  await model.tokenizer.release();
  return facts;
}
