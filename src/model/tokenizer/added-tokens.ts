import { isJsonArray, isJsonObject, type JsonObject } from "../../jinja/json.ts";
import type { ModelFolder } from "../model-folder.ts";
import type { Rebuild } from "./rebuilds.ts";
import { readsTokensMap, STANDARD_TOKENS, tokenRule, type Settings, type TokenRule } from "./settings.ts";

/** The tokens that tokenizer.json adds, by the id it declares for each. */
export function fileTokens(pipeline: JsonObject): Map<number, TokenRule> {
  const listed = pipeline["added_tokens"];
  const tokens = isJsonArray(listed) ? listed.filter(isJsonObject) : [];
  return new Map(tokens.map((token) => [Number(token["id"]), tokenRule(token)]));
}

/**
 * The added tokens that the class ends up with. Their order gives their ids: one that is not in the vocabulary
 * takes the next free id, whatever id its file declares.
 */
export function addedTokens(
  folder: ModelFolder,
  settings: Settings,
  inFile: ReadonlyMap<number, TokenRule>,
  rebuild: Rebuild | undefined,
): TokenRule[] {
  const tokens = new Map(rebuild ? [] : [...inFile.values()].map((token) => [token.content, token]));
  const specials = [
    ...settings.named.values(),
    ...settings.unnamed,
    ...(settings.listsExtras
      ? []
      : (rebuild?.unigram?.extras ?? []).map((content) => tokenRule({ content, special: true }))),
  ];
  const named = new Set([...settings.named.values()].map(({ content }) => content));
  const add = (token: TokenRule): unknown =>
    tokens.set(token.content, {
      ...token,
      special: token.special || named.has(token.content) || !!tokens.get(token.content)?.special,
    });

  const declared = declaredTokens(folder, settings, inFile);
  for (const [, token] of [...declared].toSorted(([a], [b]) => a - b)) add(token);
  // Of two that are spelt alike, the first gives the id and the last gives the flags.
  const undeclared = specials.filter(({ content }) => !tokens.has(content));
  new Map(undeclared.map((token) => [JSON.stringify(token), token])).forEach(add);

  if (rebuild?.readdsSpecials === "afresh")
    for (const { content } of specials) add(tokenRule({ content, special: true }));
  if (rebuild?.readdsSpecials === "as-stated") {
    const standard = STANDARD_TOKENS.map((name) => settings.named.get(name));
    for (const token of specials) {
      const stated = standard.includes(token)
        ? [...declared.values()].findLast(({ content }) => content === token.content)
        : undefined;
      add({ ...(stated ?? token), special: true });
    }
  }
  tokens.delete("");
  return [...tokens.values()];
}

function declaredTokens(
  folder: ModelFolder,
  settings: Settings,
  inFile: ReadonlyMap<number, TokenRule>,
): Map<number, TokenRule> {
  return new Map([...decoderTokens(folder, settings), ...(readsTokensMap(folder) ? inFile : [])]);
}

/** The added tokens that the config or added_tokens.json declares, by id. */
export function decoderTokens(folder: ModelFolder, settings: Settings): Map<number, TokenRule> {
  if (!readsTokensMap(folder)) {
    const decoder = settings.values["added_tokens_decoder"];
    const entries = Object.entries(isJsonObject(decoder) ? decoder : {});
    return new Map(entries.map(([id, token]) => [Number(id), tokenRule(isJsonObject(token) ? token : {})]));
  }
  const listed = Object.entries(folder.json("added_tokens.json")).map(([content, id]) => {
    const special = settings.knownEarly.includes(content);
    return [Number(id), tokenRule({ content, special })] as const;
  });
  return new Map(listed);
}
