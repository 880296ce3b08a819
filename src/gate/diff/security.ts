import type { Finding } from "../../checks/finding.ts";
import type { TemplateCopy } from "../../model/model.ts";
import { reportedFinding } from "../check/model-report.ts";
import { judgeForScan } from "../check/verdict.ts";
import type { Change } from "../diff-report.ts";
import type { ReportedFinding } from "../report.ts";
import { mapChange } from "./change.ts";

/** Leaves out the template's label, so that a template moved to another file brings nothing new. */
const identity = ({ rule, severity, key, message }: Finding): string =>
  JSON.stringify([rule, severity, key ?? message]);

const distinct = (findings: readonly Finding[]): Map<string, Finding> =>
  new Map(findings.toReversed().map((finding) => [identity(finding), finding]));

/**
 * The security findings that only the new side has. One blocks if it is `high`, if it lists a text that the old side did
 * not write, or if its rule now has more findings than before. Otherwise it took the place of another, as it does when a variable is renamed.
 */
export function newSecurityFindings(
  all: Change<readonly Finding[]>,
  templates: readonly TemplateCopy[],
): ReportedFinding[] {
  const found = mapChange(all, (findings) =>
    distinct(findings.filter(({ check, severity, note }) => check === "security" && severity !== "low" && !note)),
  );
  const count = (side: Map<string, Finding>, rule: string): number =>
    [...side.values()].filter((each) => each.rule === rule).length;
  const texts = new Set([...found.old.values()].flatMap(({ passages = [] }) => passages.map(({ text }) => text)));
  const added = [...found.new].filter(([key]) => !found.old.has(key)).map(([, finding]) => finding);
  return judgeForScan(added.toReversed()).map((finding) => {
    const grew =
      count(found.new, finding.rule) > count(found.old, finding.rule) ||
      finding.passages?.some(({ text }) => !texts.has(text));
    return reportedFinding(grew ? { ...finding, status: "blocking" } : finding, templates);
  });
}
