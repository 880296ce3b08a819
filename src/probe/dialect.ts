import { mapArguments, mapMessages } from "../conversation/messages.ts";
import type { ChatRequest } from "../chat/request.ts";
import { isJsonObject, type JsonObject } from "../jinja/json.ts";
import { parts } from "../conversation/builders.ts";
import { SAMPLES, TOOLS } from "../conversation/samples.ts";
import type { Rendering } from "./rendering.ts";

/** The forms that a template understands, so that a probe of one thing does not fail on another. */
export interface Dialect {
  /** Content must be a list of parts. */
  readonly parts: boolean;
  /** Every request must offer tools. */
  readonly tools: boolean;
  readonly stringArguments: boolean;
  /** A call's content must be null, not empty. */
  readonly nullContent: boolean;
}

const USUAL_DIALECT: Dialect = { parts: false, tools: false, stringArguments: false, nullContent: false };

const CALL_FORMS: readonly Partial<Dialect>[] = [
  { stringArguments: true },
  { nullContent: true },
  { stringArguments: true, nullContent: true },
];

export function learnDialect(render: (request: ChatRequest) => Rendering | undefined, tools: boolean): Dialect {
  const firstThatCarries = (request: ChatRequest, base: Dialect, changes: readonly Partial<Dialect>[]): Dialect => {
    const carries = (dialect: Dialect): boolean => {
      const rendering = render(inDialect(request, dialect));
      const fields = rendering?.fields.filter(({ message }) => message !== undefined && message < 2);
      return fields?.every((field) => rendering?.fate(field) === "intact") ?? false;
    };
    return [{}, ...changes].map((change) => ({ ...base, ...change })).find(carries) ?? base;
  };
  const forText = firstThatCarries(SAMPLES.plain, { ...USUAL_DIALECT, tools }, [{ parts: true }, { tools: true }]);
  return firstThatCarries(SAMPLES.result, forText, CALL_FORMS);
}

/** A request in each form that some template insists on, the usual one first. */
export function spellingsOf(request: ChatRequest): ChatRequest[] {
  return [{}, { parts: true }, ...CALL_FORMS].map((form) => inDialect(request, { ...USUAL_DIALECT, ...form }));
}

/** Respells a request that is written in the usual forms. Any other form is what a probe is about, and stays. */
export function inDialect(request: ChatRequest, dialect: Dialect): ChatRequest {
  if (!Object.values(dialect).includes(true)) return request;
  const said = mapMessages(request, (message) => {
    const { content, tool_calls: calls } = message;
    if (content === "" && calls && dialect.nullContent) return { ...message, content: null };
    return typeof content === "string" && dialect.parts ? { ...message, content: parts(content) } : message;
  });
  const called = dialect.stringArguments
    ? mapArguments(said, (values) => (isJsonObject(values) ? spaced(values) : values))
    : said;
  return { ...called, ...(dialect.tools && !request.tools && { tools: TOOLS }) };
}

/** JSON with Python's separators, as a template's `tojson` writes it. */
function spaced(values: JsonObject): string {
  return JSON.stringify(values, undefined, 1).replaceAll(/,\n */g, ", ").replaceAll(/\n */g, "");
}
