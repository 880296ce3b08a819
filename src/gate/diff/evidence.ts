import { clockOf } from "../../conversation/clock.ts";
import type { DifferenceGroup, DiffEvidence, PromptDifference } from "../diff-report.ts";
import { explainPrompt } from "../explain.ts";
import { awaitChange, mapChange } from "./change.ts";
import type { PairingResult } from "./pairing.ts";
import { templateEvidence } from "./reach.ts";

const EXPLAINED_PER_GROUP = 3;

export async function diffEvidence(
  results: readonly PairingResult[],
  groups: readonly DifferenceGroup[],
): Promise<DiffEvidence> {
  const shown = new Set(groups.flatMap(({ differences }) => differences.slice(0, EXPLAINED_PER_GROUP)));
  const prompts = results.flatMap(({ sides, differences }) =>
    differences.filter(({ difference }) => shown.has(difference)).map(({ difference }) => explained(sides, difference)),
  );
  const reaches = new Map(results.flatMap((result) => result.reaches.new.map((reach) => [reach.copy, reach])));
  return { templates: [...reaches.values()].map(templateEvidence), prompts: new Map(await Promise.all(prompts)) };
}

async function explained(sides: PairingResult["sides"], difference: PromptDifference) {
  const pieces = mapChange(sides, async ({ model, variables }, side) =>
    difference.prompt[side].text === undefined
      ? []
      : explainPrompt(model, model.deployed(difference.request, variables), clockOf(difference)),
  );
  return [difference, await awaitChange(pieces)] as const;
}
