import type { ChatRequest } from "../../chat/request.ts";
import type { Field } from "../../conversation/fields.ts";
import type { ProfileKey, ProfileValue } from "./keys.ts";
import type { Probe } from "../prober.ts";
import { dumpedParts, pythonSpellings } from "../spelling.ts";

/** A value of the profile, and the conversation that shows it. */
export interface Fact<Value> {
  readonly value: Value;
  readonly request: ChatRequest;
}

export type Facts<Keys extends ProfileKey> = { readonly [Key in Keys]: Fact<ProfileValue<Key>> };
export type Survival = "kept" | "dropped" | "rejected";

export const fact = <const Value>({ request }: { readonly request: ChatRequest }, value: Value): Fact<Value> => ({
  value,
  request,
});

/** The first that is not `good`. */
export function worst<Value>(good: NoInfer<Value>, first: Fact<Value>, ...rest: Fact<Value>[]): Fact<Value> {
  return [first, ...rest].find(({ value }) => value !== good) ?? first;
}

type Chosen = (field: Field) => boolean;

const inMessages: Chosen = ({ message }) => message !== undefined;
export const inMessage =
  (index: number): Chosen =>
  ({ message }) =>
    message === index;
export const ofKind =
  (kind: Field["kind"]): Chosen =>
  (field) =>
    field.kind === kind;

export function survival(probe: Probe, chosen = inMessages): Fact<Survival> {
  const { rendering } = probe;
  if (!rendering) return fact(probe, "rejected");
  const lost = rendering.fields.some((field) => chosen(field) && rendering.fate(field) === "lost");
  return fact(probe, lost ? "dropped" : "kept");
}

/** As `survival`, but text that is escaped, rewritten or wrapped in Python's spelling is `altered`. */
export function fidelity(probe: Probe, chosen = inMessages): Fact<Survival | "altered"> {
  const survived = survival(probe, chosen);
  const { rendering } = probe;
  if (!rendering || survived.value !== "kept") return survived;
  const python = pythonSpellings(rendering);
  const altered = rendering.fields.some(
    (field) =>
      chosen(field) &&
      (rendering.fate(field) !== "intact" || python.some(({ span }) => span.end === rendering.rangeOf(field)?.start)),
  );
  return altered || dumpedParts(rendering) ? fact(probe, "altered") : survived;
}

/** Whether each of `variants` renders as `usual` does. */
export function equivalence(
  usual: Probe,
  first: Probe,
  second: Probe,
): Fact<"same" | "different" | "rejected" | "not-applicable"> {
  if (!usual.rendering) return fact(usual, "not-applicable");
  const compare = (probe: Probe): Fact<"same" | "different" | "rejected"> => {
    if (!probe.rendering) return fact(probe, "rejected");
    return fact(probe, probe.rendering.text === usual.rendering?.text ? "same" : "different");
  };
  return worst("same", compare(first), compare(second));
}
