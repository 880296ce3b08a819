import { execFileSync } from "node:child_process";
import { dirname, join } from "node:path";
import { openModel } from "../../src/model/open.ts";
import { references } from "../support/references.js";

/** The ids that the real program gives. */
export function llamaTokenize(file, text, { bos = false } = {}) {
  const program = join(dirname(references.llamaServer), "llama-tokenize");
  const args = ["--model", file, "--stdin", "--ids", "--no-escape", "--log-disable", ...(bos ? [] : ["--no-bos"])];
  return JSON.parse(execFileSync(program, args, { input: text, stdio: "pipe", maxBuffer: 2 ** 28 }));
}

/** The texts on which chatgate and the real program part. `marker` is a special token that keeps them apart. */
export async function partings(file, texts, marker) {
  const { tokenizer, files } = await openModel(file);
  if (!tokenizer) throw new Error(files.tokenizer.reason);
  const idsOf = async (text) => (await tokenizer.tokenize(text)).map(({ id }) => id);
  const [between] = await idsOf(marker);
  const apart = (ids) =>
    ids
      .map((id) => (id === between ? "|" : id))
      .join(" ")
      .split("|");
  const [ours, theirs] = [apart(await idsOf(texts.join(marker))), apart(llamaTokenize(file, texts.join(marker)))];
  await tokenizer.release();
  return texts.filter((_, index) => ours[index] !== theirs[index]);
}
