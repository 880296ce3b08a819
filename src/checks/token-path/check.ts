import type { EngineResult, EngineRun } from "../../engines/engine.ts";
import { quote } from "../../jinja/visible.ts";
import { merged, type Finding, type Outcome } from "../finding.ts";
import type { AcceptedAnswer, Answer } from "../golden/golden.ts";
import type { Subject } from "../../probe/subject.ts";
import { engineDifference, withoutIds, type DifferenceKind } from "./compare.ts";
import { describeDifference, type Comparison } from "./describe.ts";
import { findingOf, type Rule } from "../rule.ts";
import { pathCrashed } from "../golden/rules/engine-crashed.ts";
import { pathError } from "../golden/rules/engine-error.ts";
import { pathAccepts } from "../golden/rules/engine-accepts.ts";
import { tokenMismatch } from "../golden/rules/token-mismatch.ts";
import { textMismatch } from "../golden/rules/text-mismatch.ts";
import { goldenMissing } from "../golden/rules/golden-missing.ts";
import { acceptedDifference } from "../golden/rules/accepted-difference.ts";
import { engineText } from "../golden/rules/engine-text.ts";

const RULES: Record<DifferenceKind, Rule> = {
  crashed: pathCrashed,
  refused: pathError,
  accepted: pathAccepts,
  ids: tokenMismatch,
  text: textMismatch,
  unrecorded: goldenMissing,
};

/** A golden, with the answer that was accepted for this engine. */
export interface EngineGolden extends Answer {
  readonly accepted?: AcceptedAnswer | undefined;
}

/** Compares what production made of each case with its golden. A case with no golden is the golden check's to report. */
export async function checkTokenPath(
  { model, cases }: Subject,
  run: EngineRun,
  goldens: ReadonlyMap<string, EngineGolden>,
): Promise<Outcome> {
  const outcomes = cases.map(async (testCase): Promise<Outcome> => {
    const [result, golden] = [run.results.get(testCase.name), goldens.get(testCase.name)];
    if (!result || !golden) return merged([]);
    if (result.status !== "skipped") {
      const finding = await compare({ model, run, testCase, result, expected: golden }, golden.accepted);
      return { findings: finding ? [finding] : [], skipped: [] };
    }
    const skipped = { check: "golden", engine: run.name, where: testCase.name, reason: result.message } as const;
    return { findings: [], skipped: [skipped] };
  });
  return merged([...(await Promise.all(outcomes)), uncheckedIds(run), limitOf(run)]);
}

async function compare(comparison: Comparison, accepted: AcceptedAnswer | undefined): Promise<Finding | undefined> {
  const { run, result, expected, model } = comparison;
  const kind = engineDifference(result, expected);
  if (accepted) {
    const moved = engineDifference(result, accepted);
    if (moved) {
      const finding = await reported(moved, { ...comparison, expected: accepted });
      const cause = `${run.name} no longer gives the answer that was accepted for it`;
      return { ...finding, cause, message: `${finding.message}; its accepted answer has moved` };
    }
    if (!kind) return undefined;
    const cause = `${run.name} differs, as accepted: ${quote(accepted.reason)}`;
    return asNote(await reported(kind, comparison), acceptedDifference, cause);
  }
  if (kind) return reported(kind, comparison);

  // With no tokenizer the goldens' ids are an engine's own, so only its text can show that it left the template.
  if (model.tokenizer || engineDifference(withoutIds(result), expected) !== "text") return undefined;
  const cause = `the recorded ids are of ${run.name}'s prompt, which is not the template's`;
  return asNote(await reported("text", comparison), engineText, cause);
}

async function reported(kind: DifferenceKind, comparison: Comparison): Promise<Finding> {
  const { run, testCase } = comparison;
  const { message, because, place } = await describeDifference(kind, comparison);
  const accept = `accept its answer with \`chatgate record --engine ${run.name} --reason TEXT\``;
  const remedy =
    kind === "unrecorded" ? "Run `chatgate record --reason TEXT`" : "Make it use the pinned template and tokenizer";
  return findingOf(RULES[kind], {
    where: testCase.name,
    engine: run.name,
    ...(run.moved?.includes(testCase.name) && { since: 2 }),
    key: "",
    message,
    cause: `${run.name} ${because ?? (kind === "crashed" ? "gives no answer" : "does not give the recorded prompt")}`,
    ...(kind !== "crashed" && { repair: `${remedy}, or ${accept}.` }),
    ...(place && { place }),
  });
}

function asNote({ repair: _repair, ...finding }: Finding, { id, severity }: Rule, cause: string): Finding {
  return { ...finding, rule: id, severity, note: true, cause, message: `${finding.message} (${cause})` };
}

function limitOf({ name, limit }: EngineRun): Outcome {
  return { findings: [], skipped: limit === undefined ? [] : [{ check: "golden", engine: name, reason: limit }] };
}

function uncheckedIds({ name, results }: EngineRun): Outcome {
  const isTextOnly = (result: EngineResult): boolean => result.status === "rendered" && !result.ids;
  const skipped = { check: "golden", engine: name, where: "ids", reason: "it gives text only" } as const;
  return { findings: [], skipped: [...results.values()].some(isTextOnly) ? [skipped] : [] };
}
