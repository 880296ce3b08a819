// The last line of a report: the command to run next.
import { ruleName } from "../../checks/rule.ts";
import { isHighSecurity } from "../../gate/check/verdict.ts";
import type { ModelReport, ReportedFinding } from "../../gate/report.ts";
import { problemsOf } from "../problems.ts";
import { counted, leadOf, oneLine } from "../wording.ts";
import { isDrift, needsFixFirst, openProblems } from "./model.ts";
import { shellWord } from "../../gate/flags/shell.ts";
import type { Style } from "./style.ts";
import { idsUnchecked } from "../../checks/golden/rules/ids-unchecked.ts";

const awaitsReview = (finding: ReportedFinding): boolean =>
  (finding.check === "security" || finding.check === "contract") && !needsFixFirst(finding);

const awaitsRecord = (finding: ReportedFinding): boolean =>
  isDrift(finding) && finding.engine === undefined && finding.rule !== idsUnchecked.id;

export const nextLine = (step: string, style: Style): string => `${style.bold("Next:")} ${oneLine(step)}`;

/** For a model of the fleet. Undefined when it passes. */
export function fleetStep(model: ModelReport): string | undefined {
  const name = shellWord(model.name);
  const blockers = model.findings.filter(({ status }) => status === "blocking");
  const waiting = blockers.filter(awaitsReview);
  const isSuspect = waiting.some((finding) => isHighSecurity(finding) && !finding.reopened);
  const keeps = blockers.some(({ reopened }) => reopened);
  const record = `\`chatgate record ${name}${keeps ? " --keep-reviews" : ""} --reason TEXT\``;
  const again = `then run \`chatgate check ${name}\`.`;
  if (model.error !== undefined) return `put right what kept it from being checked, ${again}`;
  if (blockers.length === 0) return undefined;
  if (blockers.some(needsFixFirst) || model.cases === 0) return `put right what is marked ✗, ${again}`;
  if (!isSuspect && blockers.some(awaitsRecord)) return `undo the change, or if it is meant, run ${record}.`;
  if (keeps && waiting.every(({ reopened }) => reopened)) return `to carry the reviews over, run ${record}.`;
  if (waiting.length === 0) return `put right what is marked ✗, ${again}`;
  const { length } = problemsOf(waiting);
  return `${counted(length, "finding")} ${length === 1 ? "needs" : "need"} review. Run \`chatgate review ${name}\`.`;
}

export function scanStep(model: ModelReport, { choices }: Style): string {
  const [first] = openProblems(model);
  if (model.error !== undefined) return "put right what kept it from being checked, then run `chatgate scan` again.";
  if (!model.ok && first)
    return `for why it matters and an example, run \`chatgate explain ${ruleName(leadOf(first))}\`.`;
  return `to put it under the gate, run \`${["chatgate add NAME", shellWord(model.name), ...choices].join(" ")}\`.`;
}
