// Whether BOS is put before a text. llama.cpp does that to chat prompts too, and transformers does not.
import { unlessRefused } from "../chat/attempt.ts";
import { promptRequest } from "../chat/request.ts";
import { BUILT_IN_CASES } from "../conversation/built-in-cases.ts";
import { fixedClock } from "../conversation/clock.ts";
import type { JsonObject } from "../jinja/json.ts";
import type { LoadedModel } from "../model/loaded-model.ts";

/** What llama.cpp takes for a GGUF's `add_bos_token`, or what a faithful conversion of a folder has there. Undefined if the source does not say. */
export async function addsBos({ files, tokenizer }: LoadedModel): Promise<boolean | undefined> {
  if (files.kind === "gguf") return files.addsBos;
  if (!tokenizer || files.declaresAddBos === false) return files.declaresAddBos;
  const [first] = await tokenizer.pieces((await tokenizer.vocabulary()).prefixIds);
  return first !== undefined && first === (files.specialTokens["bos_token"] ?? files.specialTokens["cls_token"]);
}

/** llama.cpp drops a template's leading BOS before it adds its own, so adding one then changes no prompt. */
export function printsBos(model: LoadedModel, variables: JsonObject = {}): boolean {
  const bos = model.files.specialTokens["bos_token"];
  const prompts = BUILT_IN_CASES.flatMap(
    ({ request }) =>
      unlessRefused(() => model.unserved.render(promptRequest(request, variables), { now: fixedClock() })) ?? [],
  );
  return !!bos && prompts.length > 0 && prompts.every((prompt) => prompt.startsWith(bos));
}
