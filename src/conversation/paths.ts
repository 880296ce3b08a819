import type { JsonPath } from "../jinja/json.ts";
import type { Origin, Span } from "../jinja/trace.ts";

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
