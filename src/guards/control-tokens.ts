import { isRefusal } from "../chat/attempt.ts";
import type { RenderOptions } from "../chat/chat-template.ts";
import { ChatgateError } from "../chat/errors.ts";
import type { ChatRequest, RequestInput } from "../chat/request.ts";
import { fieldName, valueAt } from "../conversation/paths.ts";
import type { JsonPath } from "../jinja/json.ts";
import { LoadedModel, type Model } from "../model/loaded-model.ts";
import { serverOf } from "../servers/served-model.ts";
import { behindEachServer, readableTexts } from "./readings.ts";

/** Text in a request that the tokenizer reads as a control token. */
export interface ControlTokenMatch {
  /** The token's spelling, such as `<|im_end|>`. */
  readonly token: string;
  readonly id: number;
  /** Where it was typed, such as `messages[1].content`. */
  readonly field: string;
  /** The same as steps: `["messages", 1, "content"]`. */
  readonly path: readonly (string | number)[];
}

/**
 * Each control token that the request's own text would put into the prompt, in the prompt's order. For a model that
 * was loaded with no server, those that only some server would let in follow. Throws as `encode` does, unless a
 * server would let one in.
 */
export async function findControlTokens(
  model: Model,
  request: RequestInput,
  options?: RenderOptions,
): Promise<ControlTokenMatch[]> {
  if (!(model instanceof LoadedModel)) throw new ChatgateError("findControlTokens needs a model from loadModel");
  const body = model.checked(request);
  const others = serverOf(model) || !(await spellsControlToken(model, body)) ? [] : await behindEachServer(model);
  const results = await Promise.allSettled([model, ...others].map((each) => matchesIn(each, body, options)));
  const found = results.flatMap((result) => (result.status === "fulfilled" ? [result.value] : [])).reduce(union, []);
  for (const [index, result] of results.entries()) {
    if (result.status === "fulfilled") continue;
    if (!isRefusal(result.reason) || (index === 0 && found.length === 0)) throw result.reason;
  }
  return found;
}

/** Spares an ordinary request a render for each server. */
async function spellsControlToken({ tokenizer }: LoadedModel, request: ChatRequest): Promise<boolean> {
  const text = readableTexts(request)
    .map((each) => each.text)
    .join("\n");
  return (await tokenizer?.tokenize(text.toWellFormed()))?.some(({ control }) => control) ?? false;
}

async function matchesIn(
  model: LoadedModel,
  request: ChatRequest,
  options?: RenderOptions,
): Promise<ControlTokenMatch[]> {
  const { forged } = await model.findForged(request, options);
  return forged.map(({ id, content, span: { origin } }) => {
    const path = [...writtenPath(request, origin.kind === "input" ? origin.path : [])];
    return { token: content, id, field: fieldName(path), path };
  });
}

/** A path into arguments that a server parsed ends at their JSON text. */
function writtenPath(request: ChatRequest, path: JsonPath): JsonPath {
  return valueAt(request, path) === undefined ? writtenPath(request, path.slice(0, -1)) : path;
}

/** A token that both found in one field counts once. */
function union(known: ControlTokenMatch[], more: readonly ControlTokenMatch[]): ControlTokenMatch[] {
  const counts = new Map<string, number>();
  const count = ({ id, field }: ControlTokenMatch, change: number): number => {
    const key = `${id} ${field}`;
    const total = (counts.get(key) ?? 0) + change;
    counts.set(key, total);
    return total;
  };
  for (const match of known) count(match, 1);
  return [...known, ...more.filter((match) => count(match, -1) < 0)];
}
