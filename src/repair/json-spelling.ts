// Edits that print a value as JSON where the template prints it as Python does.
import { SAMPLES } from "../conversation/samples.ts";
import type { Node } from "../jinja/syntax/ast.ts";
import type { Draft } from "./draft.ts";
import { keyOf, replacing } from "./edits.ts";
import type { Site } from "./repair.ts";
import { rangesOf, valuesIn } from "./values.ts";

export function asJson(draft: Draft, values: readonly Node[], mayLack = false): Draft {
  return draft.editing(
    ...values.map((value) => {
      const [parent] = draft.around(value);
      const whole = parent?.type === "Filter" && parent.name === "string" ? parent : value;
      const code = draft.code(value);
      const choice = `${code} if ${code} is string${mayLack ? ` or ${code} is not defined` : ""} else ${code} | tojson`;
      const isBracketed = draft.text[whole.start - 1] === "(" && draft.text[whole.end] === ")";
      return replacing(whole, isBracketed || draft.around(whole)[0]?.type === "Output" ? choice : `(${choice})`);
    }),
  );
}

/** One for each value at the faults. How ordinary tools are offered is what the model was trained on, even in Python. */
export function* jsonSpellings({ draft, trial, faults }: Site): Iterable<Draft> {
  const offer = { request: SAMPLES.tools };
  const offered = trial.text(offer);
  for (const value of [...new Set(rangesOf(faults).flatMap((range) => valuesIn(draft, range)))].toReversed()) {
    const edited = asJson(draft, [value]);
    if (keyOf(value) === "content") continue;
    if (offered === undefined || trial.withTemplate(trial.labelFor(offer.request), edited.text).text(offer) === offered)
      yield* [edited, asJson(draft, [value], true)];
  }
}
