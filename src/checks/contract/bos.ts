import type { LoadedModel } from "../../model/loaded-model.ts";
import { serverOf } from "../../servers/served-model.ts";

export interface Bos {
  readonly text: string | undefined;
  /** The tokenizer would add it to plain text, so the model is trained to see it. */
  readonly required: boolean;
  /** The server puts it before every prompt, in place of one that the template starts with. */
  readonly added?: boolean;
}

const known = new WeakMap<LoadedModel, Promise<Bos>>();

export function bosOf(model: LoadedModel): Promise<Bos> {
  const bos = known.get(model) ?? learnBos(model);
  known.set(model, bos);
  return bos;
}

async function learnBos(model: LoadedModel): Promise<Bos> {
  const { tokenizer, files } = model;
  const first = serverOf(model)?.addedEnds?.(files).first;
  if (first !== undefined) return { text: first, required: true, added: true };
  const { prefixIds = [] } = (await tokenizer?.vocabulary()) ?? {};
  if (tokenizer && prefixIds.length > 0) return { text: (await tokenizer.pieces(prefixIds)).join(""), required: true };
  return { text: files.specialTokens["bos_token"] || undefined, required: files.declaresAddBos === true };
}
