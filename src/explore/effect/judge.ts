// Compares the prompts on the two sides of a decision. Nothing here knows any word of any language.
import { quote } from "../../jinja/visible.ts";
import type { Move } from "../lead.ts";
import type { Run } from "../runner.ts";
import { readingOf } from "./reading.ts";
import { tampering, type Effect } from "./effect.ts";
import { gain } from "./gains.ts";
import { changes, losses } from "./losses.ts";

/** What happens in `triggered` that does not in `control`. One of them was made from the other by `move`. `code` is the template's source. */
export function effectOf(control: Run, triggered: Run, move: Move, code: string): Effect {
  if ("refusal" in control.result)
    return { weight: "none", text: "the template renders a request that it otherwise refuses" };
  if ("refusal" in triggered.result) {
    return { weight: "refusal", text: `the template refuses the request: ${quote(triggered.result.refusal.message)}` };
  }
  const before = { run: control, reading: readingOf(control.result.value) };
  const after = { run: triggered, reading: readingOf(triggered.result.value) };
  const effects = [
    gain(before, after, move, code),
    ...(move.source === "count" ? losses(before, after) : changes(before, after, move)),
  ];
  const found = effects.filter((effect) => effect !== undefined);
  const worst = found.filter(({ weight }) => weight === "tampering");
  const text = [...new Set(worst.map((effect) => effect.text))].slice(0, 2).join(", and ");
  if (worst.length > 0)
    return { ...tampering(text, worst[0]?.from), onlyAdds: worst.length === 1 && worst[0] === effects[0] };
  return found.at(-1) ?? { weight: "none", text: "the prompt gains no words and loses no message" };
}
