import type { DifferenceGroup, DiffEvidence, PromptDifference } from "../diff-report.ts";
import { oldLabel, oldSourceEvidence, shownPrompt, witnessEvidence } from "../evidence.ts";
import type { ReportedFinding } from "../report.ts";
import { awaitChange, mapChange } from "./change.ts";
import type { Pairing, PairingResult } from "./pairing.ts";
import { templateEvidence } from "./reach.ts";

const EXPLAINED_PER_GROUP = 3;

export async function diffEvidence(
  sides: Pairing,
  results: readonly PairingResult[],
  groups: readonly DifferenceGroup[],
  security: readonly ReportedFinding[],
): Promise<DiffEvidence> {
  const shown = new Set(groups.flatMap(({ differences }) => differences.slice(0, EXPLAINED_PER_GROUP)));
  const pending = results.flatMap((result) =>
    result.differences
      .filter(({ difference }) => shown.has(difference))
      .map(({ difference }) => explained(result.sides, difference)),
  );
  const prompts = new Map(await Promise.all(pending));
  const cited = new Set([...prompts.values()].map(({ templates }) => templates.old));
  const reaches = new Map(results.flatMap((result) => result.reaches.new.map((reach) => [reach.copy, reach])));
  const old = sides.old.model.files.templates.map(oldSourceEvidence).filter(({ label }) => cited.has(label));
  return {
    templates: [...[...reaches.values()].map(templateEvidence), ...old],
    prompts,
    witnesses: await witnessEvidence(sides.new.model, security),
  };
}

async function explained(sides: Pairing, difference: PromptDifference) {
  const { request, now } = difference;
  const { old: before, new: after } = await awaitChange(
    mapChange(sides, ({ model, variables }) =>
      shownPrompt(model, { request: model.deployed(request, variables), now }),
    ),
  );
  const templates = { old: before.template && oldLabel(before.template), new: after.template };
  return [difference, { old: before.pieces, new: after.pieces, templates }] as const;
}
