import type { StopList } from "../../model/model.ts";
import type { Tokenizer } from "../../model/tokenizer/tokenizer.ts";
import type { Ending } from "../../probe/turns.ts";
import type { Context } from "./rule.ts";

/** The list that the server stops on. A source that is no folder or GGUF has none by nature. */
export function servedStops({ stopTokens, prober }: Context): StopList | undefined {
  if (stopTokens) return { file: "`stop_tokens:`", effective: true, tokens: stopTokens };
  const { stopLists, kind } = prober.renderer.model.files;
  const isPartial = kind === "template" || kind === "tokenizer-config";
  return (
    stopLists.find(({ effective }) => effective) ?? (isPartial ? undefined : { file: "", effective: true, tokens: [] })
  );
}

/** Undefined where the list has ids and there is no tokenizer to read them with. */
export async function stopsAt(
  { text }: Pick<Ending, "text">,
  { tokens }: StopList,
  tokenizer: Tokenizer | undefined,
): Promise<boolean | undefined> {
  if (tokens.some((token) => typeof token === "string" && text.includes(token))) return true;
  if (tokens.every((token) => typeof token === "string")) return false;
  return tokenizer && (await tokenizer.tokenize(text)).some(({ id }) => tokens.includes(id));
}
