import { attempt } from "../../chat/attempt.ts";
import type { LoadedModel } from "../../model/loaded-model.ts";
import { clockOf } from "../../conversation/clock.ts";
import type { Case } from "../../conversation/case.ts";
import type { Answer } from "./golden.ts";

export interface OwnAnswer extends Answer {
  /** The error is the template's own words. Ours may be reworded in any release, so they are never compared. */
  readonly raised?: boolean;
}

/** What the model makes of each case today, by name. */
export async function ownAnswers(model: LoadedModel, cases: readonly Case[]): Promise<Map<string, OwnAnswer>> {
  const answer = async (testCase: Case): Promise<OwnAnswer> => {
    const result = attempt(() => model.render(testCase.request, { now: clockOf(testCase) }));
    if ("refusal" in result) {
      return { error: result.refusal.message, raised: "kind" in result.refusal && result.refusal.kind === "raised" };
    }
    // No tokenizer can read half of a surrogate pair, so transformers fails here too.
    if (model.tokenizer && !result.value.isWellFormed()) return { error: "the prompt holds a lone surrogate" };
    const tokens =
      model.tokenizer && (await model.tokensOf(result.value, testCase.request, { now: clockOf(testCase) }));
    return { text: result.value, ids: tokens && (await model.promptIds(tokens)) };
  };
  return new Map(await Promise.all(cases.map(async (each) => [each.name, await answer(each)] as const)));
}
