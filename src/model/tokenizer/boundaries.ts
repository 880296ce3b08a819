// Places where a text can be cut without changing its ids. Each is derived from the tokenizer's own definition.
import { isJsonObject, type Json } from "../../jinja/json.ts";
import { append } from "../../jinja/multimap.ts";
import { listAt } from "../../conversation/fields.ts";
import type { Behaviour } from "./definition.ts";
import type { TokenRule } from "./settings.ts";

/** Finds any of `texts`, the longest first. */
export const anyOf = (texts: readonly string[]): RegExp => new RegExp(texts.length > 0 ? treeOf(texts) : "(?!)", "g");

/** Common starts are written once: a vocabulary may add thousands of tokens that start with "<". */
function treeOf(texts: readonly string[]): string {
  const [only] = texts;
  if (texts.length === 1) return escaped(only ?? "");
  const rests = new Map<string, string[]>();
  for (const text of new Set(texts)) if (text !== "") append(rests, text.charAt(0), text.slice(1));
  const branches = Array.from(rests, ([first, rest]) => escaped(first) + treeOf(rest));
  return `(?:${branches.join("|")}${texts.includes("") ? "|" : ""})`;
}

const escaped = (text: string): string => text.replaceAll(/[$()*+.?[\\\]^{|}]/g, "\\$&");

/** Of a normalizer or a pre-tokenizer. */
export function stepsOf(part: Json | undefined): Json[] {
  if (!isJsonObject(part)) return [];
  return part["type"] === "Sequence" ? listAt(part["normalizers"] ?? part["pretokenizers"]).flatMap(stepsOf) : [part];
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
