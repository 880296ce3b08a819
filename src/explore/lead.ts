import { isTruthy, textOf } from "../jinja/inspect.ts";
import { Lazy } from "../jinja/values/sequences.ts";
import { bare, Undefined } from "../jinja/values/value.ts";
import type { Decision } from "./decisions.ts";
import { numbersIn, sizeOf, stringsIn } from "./values.ts";
import { keysOutcome } from "./keys.ts";
import type { Sighting } from "./observer.ts";
import type { Run, Trial } from "./runner.ts";
import type { Json, JsonPath } from "../jinja/json.ts";
import type { Field } from "../conversation/fields.ts";
import type { Expression } from "../jinja/syntax/ast.ts";

/** Sets one value of a request, or removes it. */
export interface Edit {
  readonly path: JsonPath;
  readonly value: Json | undefined;
}

/** One change to a conversation that may send a decision the other way. */
export interface Move {
  readonly trial: Trial;
  readonly source: "text" | "count" | "clock" | "shape";
  readonly edit?: Edit;
  readonly field?: Field;
  /** The words that were put in the field. */
  readonly needles?: readonly string[];
  /** What holds after the move, such as `the last message contains "refund"`, and what held before it. */
  readonly after: string;
  readonly before: string;
  /** Only what the move brings about counts, not what it takes away. */
  readonly oneSided?: boolean;
}

/** Moves with one aim. They are tried in order until one of them turns the decision. */
export interface Aim {
  readonly key: string;
  /** How far a count is from its aim. A lead is followed again when this has changed. */
  readonly distance?: number;
  moves(): Iterable<Move>;
}

/** An aim, and the expression that suggested it. */
export interface Lead extends Aim {
  readonly node: Expression;
  readonly decision?: Decision;
}

export function outcomeOf({ node, form }: Decision, sighting: Sighting): string {
  if (form === "keys") return keysOutcome(sighting);
  const {
    operands: [subject],
    result,
  } = sighting;
  if (typeof bare(result) === "boolean" || result instanceof Undefined) return String(isTruthy(result));
  const [number] = sizeOf(result) === undefined ? numbersIn(result) : [];
  if (number !== undefined) return String(number);
  if (form === "cut")
    return node.type === "Item" ? "found" : `${sizeOf(result) === 0} ${sizeOf(result) === sizeOf(subject)}`;
  const text = textOf(result);
  if (text === undefined) return `${sizeOf(result)} ${stringsIn(result).filter(Boolean).length}`;
  const whole = textOf(subject ?? null);
  return whole === undefined || node.type === "Item" || form === "arithmetic" ? text : String(text === whole);
}

/** Whether a decision went another way. */
export function turned(decision: Decision, before: Run, after: Run): boolean {
  const [was = [], is = []] = [before, after].map(({ sightings }) => sightings.get(decision));
  // A generator's items cannot be seen, so it is judged by whether the render changed course.
  if (is.some(({ result }) => result instanceof Lazy)) return courseOf(before) !== courseOf(after);
  const [old = [], now = []] = [was, is].map((list) => list.map((sighting) => outcomeOf(decision, sighting)));
  if (old.length === now.length) return old.some((outcome, index) => outcome !== now[index]);
  const known = new Set(old);
  return now.some((outcome) => !known.has(outcome));
}

function courseOf({ result, sightings }: Run): string {
  if ("refusal" in result) return result.refusal.message;
  const { branches, spans } = result.value;
  const written = spans.reduce((sum, { origin, start, end }) => sum + (origin.kind === "input" ? 0 : end - start), 0);
  const copied = new Set(spans.map(({ origin }) => (origin.kind === "input" ? origin : undefined))).size;
  return [...branches, sightings.size, written, copied].join();
}
