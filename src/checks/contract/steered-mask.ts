// A mask that is right on the samples may still turn on a word, a length or a count that the template looks for.
import { clockOf } from "../../conversation/clock.ts";
import { needleOf } from "../../explore/effect/words.ts";
import type { Step } from "../../explore/search.ts";
import { Runner, type Run } from "../../explore/runner.ts";
import { SEARCH_BUDGET, turnDecisions } from "../../explore/witnesses.ts";
import { maskFlaw, type MaskFlaw } from "../../probe/mask.ts";
import type { Prober } from "../../probe/prober.ts";
import type { Rendering } from "../../probe/rendering.ts";
import { marksReplies } from "../../probe/trained.ts";
import type { Turns } from "../../probe/turns.ts";

export interface SteeredFlaw {
  /** Such as `the last message contains "refund"`. */
  readonly when: string;
  readonly rendering: Rendering;
  readonly flaw: MaskFlaw;
}

/** A reply may hold `</think>`. A marker within a call or beside it forges the call's end, and then no mask is right. */
function forges({ move: { field, needles = [], trial } }: Step): boolean {
  const isPlain = field?.kind === "content" && !trial.request.messages[field.message ?? -1]?.["tool_calls"];
  return !isPlain && needles.some((needle) => needleOf(needle) === "marker");
}

/** Each flaw is shown by a render, so a decision that leaves the mask whole raises no alarm. */
export function steeredFlaws(prober: Prober, turns: Turns | undefined): SteeredFlaw[] {
  const { model, sources, variables } = prober.renderer;
  const renderingOf = ({ trial }: Run): Rendering | undefined => prober.send(trial.request, clockOf(trial)).rendering;
  const isSound = (rendering: Rendering | undefined): boolean => rendering !== undefined && !maskFlaw(rendering, turns);
  return [...sources]
    .filter(([, source]) => marksReplies({ source }))
    .flatMap(([copy]) => turnDecisions(new Runner(model.compiled(copy), variables, SEARCH_BUDGET)))
    .flatMap(({ start, states }) => (states.length > 0 && isSound(renderingOf(start)) ? states : []))
    .filter(({ steps }) => !steps.some(forges))
    .flatMap(({ run, steps }) => {
      const rendering = renderingOf(run);
      const flaw = rendering && maskFlaw(rendering, turns);
      return flaw ? [{ when: [...new Set(steps.map(({ move }) => move.after))].join(" and "), rendering, flaw }] : [];
    });
}
