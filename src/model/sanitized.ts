// `sanitize_control_tokens` of transformers 5.27.1: control tokens in a request's texts are tokenized as plain text.
import type { ChatRequest } from "../chat/request.ts";
import { isJsonArray, isJsonObject, orderedEntries, orderedObject, type Json, type JsonObject } from "../jinja/json.ts";
import type { AddedToken, Token, Tokenizer } from "./tokenizer/tokenizer.ts";
import { anyOfPattern } from "../jinja/text/pattern.ts";

export const SANITIZE = "sanitize_control_tokens";

/** What the tokenizer config says of it. */
export interface Sanitizing {
  readonly byDefault: boolean;
  /** `chat_control_tokens`: the added tokens that count beside the special ones. */
  readonly tokens: readonly string[] | undefined;
}

export function sanitizingIn(config: JsonObject): Sanitizing {
  const listed = config["chat_control_tokens"];
  const tokens = isJsonArray(listed) ? listed.filter((token) => typeof token === "string") : undefined;
  return { byDefault: Boolean(config[SANITIZE]), tokens };
}

// Templates can see the brackets, so they have to be the very ones that transformers uses.
const [OPEN, CLOSE] = ["\u{F0000}", "\u{F0001}"];
const BRACKET = `[${OPEN}${CLOSE}]`;

const anyOf = (tokens: readonly AddedToken[]): string => anyOfPattern(tokens.map(({ content }) => content)) || "(?!)";

/** The request with brackets around each control token in its texts. `source` is the template's. */
export function withBrackets(
  request: ChatRequest,
  added: readonly AddedToken[],
  tokens: Sanitizing["tokens"],
  source: string,
): ChatRequest {
  const isControl = ({ content, special }: AddedToken): boolean =>
    special || (tokens ? tokens.includes(content) : content.trim() !== "" && source.includes(content));
  const [control, stray] = [new RegExp(anyOf(added.filter(isControl)), "gu"), new RegExp(BRACKET, "gu")];
  const marked = (value: Json): Json => {
    if (typeof value === "string") return value.replaceAll(stray, "").replaceAll(control, `${OPEN}$&${CLOSE}`);
    if (isJsonArray(value)) return value.map(marked);
    return isJsonObject(value)
      ? orderedObject(orderedEntries(value).map(([key, inner]) => [key, marked(inner)]))
      : value;
  };
  return marked(request) as ChatRequest;
}

/** The tokens of a bracketed request's prompt. Ranges are into the text without its brackets. */
export async function bracketedTokens(prompt: string, tokenizer: Tokenizer): Promise<Token[]> {
  const { addedTokens } = await tokenizer.vocabulary();
  const pieces = prompt.split(new RegExp(`${OPEN}(${anyOf(addedTokens)})${CLOSE}|${BRACKET}`, "u"));
  const lineEnd = await tokenizer.tokenize("\n");
  const tokens: Token[][] = [];
  let offset = 0;
  for (const [index, piece] of pieces.entries()) {
    if (!piece) continue;
    const tokenized = (text: string): Promise<Token[]> =>
      tokenizer.tokenizeWithPlainText(text, index % 2 === 1 ? [{ start: 0, end: text.length }] : []);
    // After a line end, a piece gets no space of the kind that some tokenizers put before a text.
    const led = index === 0 ? [] : await tokenized(`\n${piece}`);
    const isApart = index > 0 && lineEnd.every(({ id }, at) => led[at]?.id === id);
    const shift = isApart ? offset - 1 : offset;
    const own = isApart ? led.slice(lineEnd.length) : await tokenized(piece);
    tokens.push(own.map((token) => ({ ...token, start: token.start + shift, end: token.end + shift })));
    offset += piece.length;
  }
  return tokens.flat();
}
