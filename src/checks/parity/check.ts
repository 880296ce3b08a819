import type { EngineResult, EngineRun } from "../../engines/engine.ts";
import { normalizeNewlines } from "../../jinja/position.ts";
import type { LoadedModel } from "../../model/loaded-model.ts";
import type { Finding, Outcome, Skipped } from "../finding.ts";
import type { Place } from "../../probe/place.ts";
import { ownAnswers } from "../golden/answers.ts";
import type { Answer } from "../golden/golden.ts";
import type { Case } from "../../conversation/case.ts";
import type { Subject } from "../../probe/subject.ts";
import { engineDifference, withoutIds, type DifferenceKind } from "../token-path/compare.ts";
import { describeDifference, type Comparison } from "../token-path/describe.ts";
import { findingOf, type Rule } from "../rule.ts";
import { engineCrashed } from "./rules/engine-crashed.ts";
import { engineError } from "./rules/engine-error.ts";
import { engineAccepts } from "./rules/engine-accepts.ts";
import { otherIds } from "./rules/token-mismatch.ts";
import { otherText } from "./rules/text-mismatch.ts";

const NAMED_CASES = 3;
const RULES: Record<DifferenceKind, Rule> = {
  crashed: engineCrashed,
  refused: engineError,
  accepted: engineAccepts,
  ids: otherIds,
  text: otherText,
  unrecorded: otherText,
};

/** Compares another engine's render of each case with ours. Cases that differ for one cause make one finding. */
export async function checkParity({ model, cases }: Subject, run: EngineRun): Promise<Outcome> {
  const answers = await ownAnswers(model, cases);
  const byCause = new Map<string, [Finding, ...Finding[]]>();
  const skipped: Skipped[] = [];
  // A finding is named after its first case, and the user's own say the most to them.
  const isUsers = ({ kind }: Case): number => Number(kind === "user");
  for (const testCase of cases.toSorted((a, b) => isUsers(b) - isUsers(a))) {
    const [result, expected] = [run.results.get(testCase.name), answers.get(testCase.name)];
    if (!result || !expected) continue;
    if (result.status === "skipped") {
      skipped.push({ check: "parity", engine: run.name, where: testCase.name, reason: result.message });
    }
    const kind = parityDifference(result, expected);
    if (!kind) continue;
    const found = await reported(kind, { model, run, testCase, result, expected });
    // Nobody relies on a crash in Python, least of all for a conversation that we made up.
    const isHarmless = kind === "accepted" && !expected.raised && testCase.kind !== "user";
    const finding = isHarmless ? { ...found, note: true } : found;
    const cause = JSON.stringify([finding.rule, finding.key, isHarmless]);
    byCause.set(cause, [...(byCause.get(cause) ?? []), finding]);
  }
  return { findings: [...byCause.values()].map(asOne), skipped };
}

/** Text comes first: it has a template line, and ids can agree on two texts. */
function parityDifference(result: EngineResult, expected: Answer): DifferenceKind | undefined {
  return engineDifference(withoutIds(result), expected) ?? (expected.ids && engineDifference(result, expected));
}

async function reported(kind: DifferenceKind, comparison: Comparison): Promise<Finding> {
  const { model, run, testCase, result } = comparison;
  const { message, because, place } = await describeDifference(kind, comparison);
  const error = "message" in result ? result.message : undefined;
  return findingOf(RULES[kind], {
    ...(because && kind !== "ids" && { severity: "low" }),
    since: testCase.since ?? 1,
    where: testCase.name,
    engine: run.name,
    key: JSON.stringify(because ?? [place?.template, error, place && sourceLine(model, place)]),
    message,
    request: testCase.request,
    ...(place && { place }),
  });
}

function sourceLine({ files }: LoadedModel, { template, line = 1 }: Place): string | undefined {
  const text = files.templates.find(({ label }) => label === template)?.text ?? "";
  return normalizeNewlines(text).split("\n")[line - 1]?.trim();
}

function asOne([first, ...others]: readonly [Finding, ...Finding[]]): Finding {
  if (others.length === 0) return first;
  const names = others.slice(0, NAMED_CASES).map(({ where }) => where);
  const more = others.length > names.length ? ` and ${others.length - names.length} more` : "";
  return { ...first, message: `${first.message} (also in ${names.join(", ")}${more})` };
}
