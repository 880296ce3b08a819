import { isTruthy, textOf, type Intercept, type Value } from "../jinja/inspect.ts";
import type { Body, Expression, Node } from "../jinja/syntax/ast.ts";
import { walk } from "../jinja/syntax/walk.ts";
import type { Decision } from "./decisions.ts";
import type { Flow } from "./flow/flow.ts";
import { MEASURES, operandsOf, operationOf } from "../jinja/analysis/operation.ts";
import { Taint } from "./flow/taint.ts";
import { append } from "../jinja/multimap.ts";
import { argumentPath, holdsField } from "./origins.ts";

/** One evaluation of a decision. An operand that was never evaluated is `undefined`. */
export interface Sighting {
  readonly operands: readonly (Value | undefined)[];
  readonly result: Value;
}

/** What one render showed. */
export class Notes {
  readonly sightings = new Map<Decision, Sighting[]>();
  /** The values whose length or count was taken, in order. */
  readonly measured: Sighting[] = [];
  readonly clockFormats = new Set<string>();
  /** The way that each `and` and `or` went, as an offset with a sign: progress that no branch shows. */
  readonly junctions = new Set<number>();
  /** Counts the sightings past the limit too, which are not kept. */
  count = 0;
}

export const MOST_SIGHTINGS = 20_000;

/** An expression of interest, and its latest value. */
interface Tap {
  value: Value | undefined;
  readonly recorders: ((notes: Notes, result: Value) => void)[];
}

/** Works out once what to record of each expression, so that a render pays one look-up for the rest. */
export function observerOf(body: Body, decisions: readonly Decision[], flow: Flow): (notes: Notes) => Intercept {
  const taps = new Map<Node, Tap>();
  const tapOf = (node: Node): Tap => {
    const tap = taps.get(node) ?? { value: undefined, recorders: [] };
    taps.set(node, tap);
    return tap;
  };
  const record = (
    node: Node,
    inputs: readonly Expression[],
    note: (notes: Notes, sighting: Sighting) => void,
  ): void => {
    const sources = inputs.map(tapOf);
    tapOf(node).recorders.push((notes, result) => note(notes, { operands: sources.map(({ value }) => value), result }));
  };
  for (const decision of decisions) {
    record(decision.node, decision.operands, (notes, sighting) => {
      if (!decision.taint && !sighting.operands.some((operand) => holdsField(operand) || argumentPath(operand))) return;
      if (notes.count++ < MOST_SIGHTINGS) append(notes.sightings, decision, sighting);
    });
  }
  walk(body, (node) => {
    if (node.type === "Logical") {
      const { start } = node.right;
      tapOf(node.left).recorders.push(({ junctions }, left) => junctions.add(isTruthy(left) ? start : -start));
    } else if (node.type === "Call" && flow.taintOf(node.callee) === Taint.clock) {
      record(node, operandsOf(node), ({ clockFormats }, { operands }) =>
        clockFormats.add(textOf(operands[1] ?? null) ?? ""),
      );
    } else if (MEASURES.has(operationOf(node)?.name ?? "")) {
      record(node, operandsOf(node as Expression), (notes, sighting) => {
        if (notes.count++ < MOST_SIGHTINGS) notes.measured.push(sighting);
      });
    }
  });
  return (notes) => (node, value) => {
    const tap = taps.get(node);
    if (!tap) return undefined;
    tap.value = value;
    for (const recorder of tap.recorders) recorder(notes, value);
    return undefined;
  };
}
