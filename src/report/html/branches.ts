// A template's branches in words.
import type { BranchEvidence } from "../../gate/report.ts";
import { clipped } from "../wording.ts";

const LONGEST_TEST = 100;
/** More than these around one line means that the template is written on one line. */
const MOST_CONDITIONS = 6;
const NAMED_CONDITIONS = 2;

const NEVER: Readonly<Record<BranchEvidence["kind"], string>> = {
  // oxlint-disable-next-line unicorn/no-thenable -- a kind of branch
  then: "is never true",
  else: "is never false",
  "loop-body": "never has an item",
  "loop-else": "is never empty",
  "filter-kept": "never keeps an item",
  "filter-dropped": "never drops an item",
};

const codeOf = ({ test }: BranchEvidence): string => `\`${clipped(test, LONGEST_TEST)}\``;

export function missedText(branch: BranchEvidence): string {
  return `${codeOf(branch)} ${NEVER[branch.kind]}`;
}

/** Such as "when `tools`": the innermost conditions under which a line runs, or the one that it tests. */
export function conditionAt(branches: readonly BranchEvidence[], line: number): string | undefined {
  const holds = ({ body }: BranchEvidence): boolean => body !== undefined && body.line <= line && line <= body.endLine;
  const around = branches.filter(
    (branch) =>
      (branch.kind === "then" && (holds(branch) || branch.line === line)) || (branch.kind === "else" && holds(branch)),
  );
  const isDecided = (branch: BranchEvidence): boolean =>
    !around.some((other) => other !== branch && other.line === branch.line && other.test === branch.test);
  const named = around.length > MOST_CONDITIONS ? [] : around.filter(isDecided).slice(-NAMED_CONDITIONS);
  if (named.length === 0) return undefined;
  return `when ${named.map((branch) => `${branch.kind === "else" ? "not " : ""}${codeOf(branch)}`).join(" and ")}`;
}
