import type { ChatRequest } from "../../chat/request.ts";
import { callId, calling, described, objectSchema, toolCall, toolDefinition } from "../../conversation/builders.ts";
import { functionOf } from "../../conversation/messages.ts";
import { finding, QUESTION, roundTrip, SAMPLES } from "../../conversation/samples.ts";
import { isJsonArray, isJsonObject, type Json, type JsonObject } from "../../jinja/json.ts";
import { inDialect } from "../../probe/dialect.ts";
import type { Prober } from "../../probe/prober.ts";
import { withoutReasoning } from "../../servers/parsers/reasoning-formats.ts";
import { renderTurn, type Turn } from "./turn.ts";
import { listAt } from "../../conversation/fields.ts";

export interface Call {
  readonly name: string;
  readonly arguments: JsonObject;
}

export interface CallTurn extends Turn {
  /** The calls that the template wrote. One that it refuses or drops is a fact of the profile, not a parser's loss. */
  readonly calls: readonly Call[];
}

/** No null: templates that print values bare spell it as they like, which is a contract finding of its own. */
function callsIn({ messages }: ChatRequest): Call[] {
  return listAt(messages[1]?.["tool_calls"])
    .map(functionOf)
    .map(({ name, arguments: values }) => ({
      name: name as string,
      arguments: Object.fromEntries(Object.entries(values as JsonObject).filter(([, value]) => value !== null)),
    }));
}

const SIMPLE = callsIn(SAMPLES.call);
const HARDER = [
  SAMPLES.awkwardArguments,
  roundTrip(calling(finding({ station: "0740" }))),
  SAMPLES.typedArguments,
  SAMPLES.nestedArguments,
  SAMPLES.noArguments,
  SAMPLES.parallelCalls,
].map(callsIn);

type Id = (call: Call, index: number) => string;

/** One format names the function only in the call's id, which its parser hands out. */
const IDS: readonly Id[] = [(_, index) => callId(index), ({ name }, index) => `functions.${name}:${index}`];

function schemaOf(value: Json | undefined): JsonObject {
  const description = "A value";
  if (isJsonArray(value)) return described("array", description, { items: schemaOf(value[0]) });
  if (!isJsonObject(value)) return described(Number.isInteger(value) ? "integer" : typeof value, description);
  return objectSchema(Object.fromEntries(Object.entries(value).map(([key, item]) => [key, schemaOf(item)])));
}

export const toolsFor = (calls: readonly Call[]): JsonObject[] =>
  calls.map((call) => toolDefinition(call.name, "Does the work", schemaOf(call.arguments)));

function callTurn(prober: Prober, calls: readonly Call[], id: Id): CallTurn {
  const made = calls.map((call, index) => toolCall(id(call, index), call.name, call.arguments));
  const request = { messages: [QUESTION, calling(...made)], tools: toolsFor(calls) };
  const turn = renderTurn(prober, inDialect(request, prober.dialect), calls.at(-1)?.name ?? "");
  const text = withoutReasoning(turn.text);
  const prompt = turn.prompt + turn.text.slice(0, turn.text.length - text.length);
  return { ...turn, prompt, text, calls: calls.filter(({ name }) => text.includes(name)) };
}

/** The simplest first. Empty if the template writes no call. */
export function callTurns(prober: Prober): CallTurn[] {
  for (const id of IDS) {
    const simple = callTurn(prober, SIMPLE, id);
    if (simple.calls.length === 0) continue;
    return [simple, ...HARDER.map((calls) => callTurn(prober, calls, id)).filter(({ calls }) => calls.length > 0)];
  }
  return [];
}
