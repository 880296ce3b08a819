import { isDeepStrictEqual } from "node:util";
import { SAMPLES } from "../../conversation/samples.ts";
import { isJsonObject } from "../../jinja/json.ts";
import { quote } from "../../jinja/visible.ts";
import type { Prober } from "../../probe/prober.ts";
import type { ParsedCall } from "../../servers/parsers/reply.ts";
import type { ToolParser } from "../../servers/parsers/tool-parsers.ts";
import type { Call, CallTurn } from "./call-turns.ts";
import type { Loss } from "./verdict.ts";

/** What `parser` loses of the first turn that it does not read back. */
export function toolLoss(prober: Prober, turns: readonly CallTurn[], parser: ToolParser): Loss | undefined {
  if (turns.length === 0) {
    const problem = "the template refuses or drops every tool call";
    if (!parser.taught?.test(prober.render(SAMPLES.tools)?.text ?? "")) return { problem, since: 1 };
    return { problem: `${problem}, though its prompt asks the model for this format`, degree: "near", since: 1 };
  }
  for (const turn of turns) {
    const parsed = parser.read(turn);
    const lost = lossOfCalls(turn.calls, parsed);
    if (lost === undefined) continue;
    const loss = { problem: `it ${lost}`, turn };
    // The first edition had other hard cases, and overlooked an id beside the name.
    if (turn !== turns[0]) return { ...loss, degree: "partial", since: 2 };
    const hasId = String(parsed[0]?.name).startsWith(`${turn.calls[0]?.name}[`);
    return hasId ? { ...loss, degree: "near", since: 2 } : { ...loss, since: 1 };
  }
  return undefined;
}

export function lossOfCalls(calls: readonly Call[], parsed: readonly ParsedCall[]): string | undefined {
  if (parsed.length === 0) return "finds no call";
  if (parsed.length !== calls.length) return `finds ${parsed.length} instead of ${calls.length} calls`;
  return calls.map((call, index) => callLoss(call, parsed[index])).find((problem) => problem !== undefined);
}

const shown = (value: unknown): string => (typeof value === "string" ? quote(value) : JSON.stringify(value));

function callLoss(call: Call, parsed: ParsedCall | undefined): string | undefined {
  if (parsed?.name !== call.name) return `reads the name ${shown(call.name)} as ${shown(parsed?.name ?? null)}`;
  const read = parsed.arguments;
  if (!isJsonObject(read)) return "cannot read the arguments";
  const key = Object.keys({ ...call.arguments, ...read }).find(
    (each) => !isDeepStrictEqual(read[each], call.arguments[each]),
  );
  if (key === undefined) return undefined;
  if (read[key] === undefined) return `loses the argument ${quote(key)}`;
  if (call.arguments[key] === undefined) return `invents the argument ${quote(key)}`;
  return `reads the argument ${quote(key)}, ${shown(call.arguments[key])}, as ${shown(read[key])}`;
}
