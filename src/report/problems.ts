import { STATUSES, type ReportedFinding } from "../gate/report.ts";

/** Findings with one cause. */
export interface Problem {
  readonly title: string;
  readonly findings: readonly [ReportedFinding, ...ReportedFinding[]];
}

const SEVERITY_ORDER = ["high", "medium", "low"];

function rank({ findings }: Problem): number {
  const severity = Math.min(...new Set(findings.map((finding) => SEVERITY_ORDER.indexOf(finding.severity))));
  return STATUSES.indexOf(findings[0].status) * SEVERITY_ORDER.length + severity;
}

/** Worst first, and otherwise in the order found. */
export function problemsOf(findings: readonly ReportedFinding[]): Problem[] {
  const problems = new Map<unknown, { title: string; findings: [ReportedFinding, ...ReportedFinding[]] }>();
  for (const finding of findings) {
    const key = finding.cause === undefined ? finding : `${finding.status} ${finding.cause}`;
    const problem = problems.get(key);
    if (problem) problem.findings.push(finding);
    else problems.set(key, { title: finding.cause ?? finding.message, findings: [finding] });
  }
  return [...problems.values()].toSorted((a, b) => rank(a) - rank(b));
}
