import { isJsonObject } from "../../jinja/json.ts";
import { quote } from "../../jinja/visible.ts";
import type { Subject } from "../../probe/subject.ts";
import { CALL_SPELLINGS, callRequest, schemaOf, type Call, type Spelling } from "./conversation.ts";
import { withoutReasoning } from "../../servers/parsers/reasoning-formats.ts";
import { TOOL_FORMATS, type ParsedCall, type ToolFormat } from "../../servers/parsers/tool-formats.ts";
import { renderTurn, type Fit, type Turn } from "./turn.ts";
import { isDeepStrictEqual } from "node:util";

const SIMPLE: Call = { name: "track_parcel", arguments: { code: "K42" } };

// No null: templates that print values bare spell it as they like, which is a contract finding of its own.
const HARDER: readonly (readonly Call[])[] = [
  [{ name: "label_parcel", arguments: { note: 'Say "hi" <b> & it\'s C:\\dir\nБалқаш', zip: "01234" } }],
  [{ name: "price_parcel", arguments: { count: 3, weight: 2.5, fragile: true, insured: false } }],
  [{ name: "route_parcel", arguments: { stops: ["Graz", "Oslo"], size: { unit: "cm", height: 12, flat: true } } }],
  [{ name: "list_parcels", arguments: {} }],
  [SIMPLE, { name: "hold_parcel", arguments: { code: "M58" } }],
];

interface Sample {
  readonly turn: Turn;
  /** The calls that the template wrote. One that it refuses or drops is a fact of the profile, not a parser's loss. */
  readonly calls: readonly Call[];
}

function sample(subject: Subject, calls: readonly Call[], spelling: Spelling): Sample {
  const turn = renderTurn(subject, callRequest(calls, spelling));
  return { turn, calls: calls.filter(({ name }) => turn.reply.includes(name)) };
}

/** Renders calls once, so that each format can try to read them back. Undefined if the template writes none. */
export function toolFit(subject: Subject): Fit<keyof typeof TOOL_FORMATS> | undefined {
  const spelling = CALL_SPELLINGS.find((each) => sample(subject, [SIMPLE], each).calls.length > 0);
  if (!spelling) return undefined;
  const samples = [[SIMPLE], ...HARDER].map((calls) => sample(subject, calls, spelling));
  return (format) => {
    for (const each of samples) {
      const problem = lossIn(each, TOOL_FORMATS[format]);
      if (problem !== undefined) return { turn: each.turn, problem };
    }
    return undefined;
  };
}

function lossIn({ turn, calls }: Sample, read: ToolFormat): string | undefined {
  if (calls.length === 0) return undefined;
  const typeOf = (key: string): string => schemaOf(calls.find((call) => key in call.arguments)?.arguments[key]).type;
  const parsed = read(withoutReasoning(turn.reply), typeOf);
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
