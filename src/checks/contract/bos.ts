import type { LoadedModel } from "../../model/loaded-model.ts";

export interface Bos {
  readonly text: string | undefined;
  /** The tokenizer would add it to plain text, so the model is trained to see it. */
  readonly required: boolean;
}

const known = new WeakMap<LoadedModel, Promise<Bos>>();

export function bosOf(model: LoadedModel): Promise<Bos> {
  const bos = known.get(model) ?? learnBos(model);
  known.set(model, bos);
  return bos;
}

async function learnBos({ tokenizer, files }: LoadedModel): Promise<Bos> {
  const { prefixIds = [] } = (await tokenizer?.vocabulary()) ?? {};
  if (tokenizer && prefixIds.length > 0) return { text: (await tokenizer.pieces(prefixIds)).join(""), required: true };
  return { text: files.specialTokens["bos_token"] || undefined, required: files.declaresAddBos === true };
}
