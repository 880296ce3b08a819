// Places where a text can be cut without changing its ids. Each is derived from the tokenizer's own definition.
import { isJsonObject, type Json } from "../../jinja/json.ts";
import { listAt } from "../../conversation/fields.ts";
import type { Behaviour, Definition } from "./definition.ts";
import type { TokenRule } from "./settings.ts";

/** Finds any of `texts`, the longest first. */
export function anyOf(texts: readonly string[]): RegExp {
  const escaped = texts
    .toSorted((a, b) => b.length - a.length)
    .map((text) => text.replaceAll(/[$()*+.?[\\\]^{|}]/g, "\\$&"));
  return new RegExp(escaped.join("|") || "(?!)", "g");
}

function stepsOf(normalizer: Json | undefined): Json[] {
  if (!isJsonObject(normalizer)) return [];
  return normalizer["type"] === "Sequence" ? listAt(normalizer["normalizers"]).flatMap(stepsOf) : [normalizer];
}

/** The added tokens that match wherever they are spelt. The library encodes the text between such matches apart. */
export function cuttingTokens({ addedTokens, pipeline, model, splitsSpecialTokens }: Behaviour): string[] {
  if (splitsSpecialTokens) return [];
  const normalizes = stepsOf(pipeline["normalizer"]).length > 0;
  const isFussy = (token: TokenRule): boolean => token.lstrip || token.single_word || (token.normalized && normalizes);
  const fussy = addedTokens.filter(isFussy).map(({ content }) => content);
  // No other token can begin earlier and run into one whose first character no token has inside.
  const inner = new Set(addedTokens.flatMap(({ content }) => content.slice(1).split("")));
  return addedTokens
    .map(({ content }) => content)
    .filter(
      (content) =>
        /^[^\s\p{L}\p{N}_]/u.test(content) && !inner.has(content.charAt(0)) && content !== model["unk_token"],
    )
    .filter((content) => !fussy.some((other) => other.startsWith(content) || content.startsWith(other)));
}

const SPACE_SYMBOLS = ["Ġ", "▁", "\\u0120", "\\u2581"];

/**
 * By character code, 1 for each ASCII character that no token joins to a space after it. No merge crosses such a
 * place. Undefined where a normalizer or the model could.
 */
export function wordEnds({ behaviour: { model, pipeline, addedTokens }, tables }: Definition): Uint8Array | undefined {
  const isLocal = (step: Json): boolean =>
    isJsonObject(step) &&
    (["NFC", "NFKC", "Prepend"].some((type) => step["type"] === type) ||
      (isJsonObject(step["pattern"]) && step["pattern"]["String"] === " " && step["content"] === "▁"));
  const marksSpaces = /"ByteLevel"|▁/.test(JSON.stringify([pipeline["normalizer"], pipeline["pre_tokenizer"]]));
  const decorates = model["continuing_subword_prefix"] || model["end_of_word_suffix"] || model["dropout"];
  if (model["type"] !== "BPE" || decorates || !marksSpaces || !stepsOf(pipeline["normalizer"]).every(isLocal))
    return undefined;
  const ends = new Uint8Array(128).fill(1, 0x21, 0x7f);
  const bytes = tables();
  for (const symbol of SPACE_SYMBOLS.map((each) => Buffer.from(each)))
    for (let at = bytes.indexOf(symbol); at !== -1; at = bytes.indexOf(symbol, at + 1)) ends[bytes[at - 1] ?? 0] = 0;
  for (const { content } of addedTokens)
    for (const [character] of content.matchAll(/.(?=[ ▁]|$)/gs)) ends[character.charCodeAt(0)] = 0;
  return ends;
}
