import { isJsonArray, isJsonObject, type Json, type JsonObject, type JsonPath } from "../jinja/json.ts";
import type { Origin, Span } from "../jinja/trace.ts";
import type { ChatRequest } from "../chat/request.ts";

const REQUEST_TEXT: ReadonlySet<unknown> = new Set(["messages", "tools", "documents"]);

/** Stands for the path of what a server put into a request, such as the newline between two parts that it joined. */
export const SERVER_PATH: JsonPath = ["(the server)"];

/** Such as `messages[0].content`. */
export function fieldName(path: JsonPath): string {
  if (path[0] === SERVER_PATH[0]) return "the server";
  const steps = path.map((step, index) => {
    if (typeof step === "number" || !/^[\p{L}_][\p{L}\p{N}_]*$/u.test(step)) return `[${JSON.stringify(step)}]`;
    return index === 0 ? step : `.${step}`;
  });
  return steps.join("");
}

/** True for text from the conversation, as opposed to the template, its variables and the clock. */
export function isRequestText(origin: Origin): boolean {
  return origin.kind === "input" && REQUEST_TEXT.has(origin.path[0]);
}

/** The span that holds `offset`, or the last one when it lies past the end. */
export function spanAt(spans: readonly Span[], offset: number): Span | undefined {
  let low = 0;
  let high = spans.length - 1;
  while (low < high) {
    const middle = (low + high) >> 1;
    if ((spans[middle]?.end ?? 0) > offset) high = middle;
    else low = middle + 1;
  }
  return spans[low];
}

export function valueAt(root: Json | undefined, path: JsonPath): Json | undefined {
  return path.reduce<Json | undefined>((value, step) => {
    if (isJsonArray(value)) return value[Number(step)];
    return isJsonObject(value) && Object.hasOwn(value, step) ? value[step] : undefined;
  }, root);
}

/** A copy with one value changed, or removed if it is `undefined`. */
export function withValue(request: ChatRequest, path: JsonPath, value: Json | undefined): ChatRequest {
  const put = (parent: Json | undefined, [step, ...rest]: JsonPath): Json | undefined => {
    if (step === undefined) return value;
    const child = put(valueAt(parent, [step]), rest);
    if (isJsonArray(parent)) return parent.toSpliced(Number(step), 1, ...(child === undefined ? [] : [child]));
    const object: JsonObject = { ...(isJsonObject(parent) ? parent : {}), [step]: child };
    return child === undefined ? Object.fromEntries(Object.entries(object).filter(([key]) => key !== step)) : object;
  };
  return put(request, path) as ChatRequest;
}
