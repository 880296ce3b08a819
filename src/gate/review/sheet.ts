import { sourceDiff } from "../../probe/source-diff.ts";
import type { LockFolder } from "../../fleet/lock/lock.ts";
import { reportedFinding } from "../check/model-report.ts";
import type { ReportedFinding } from "../report.ts";
import type { OpenFinding } from "./acceptances.ts";

export interface ReviewItem extends ReportedFinding {
  /** Present when the very same finding was accepted for an earlier pin. */
  readonly earlierReason?: string;
}

/** What a person is shown. */
export interface ReviewSheet {
  readonly name: string;
  /** How each template changed since its last reviewed pin. */
  readonly diffs: readonly { readonly template: string; readonly diff: string }[];
  readonly findings: readonly ReviewItem[];
}

export function reviewSheet(name: string, open: readonly OpenFinding[], stored: LockFolder): ReviewSheet {
  const { reviews } = stored.lock;
  const diffs = [...new Set(open.map(({ copy }) => copy))].flatMap(({ label, pin, text }) => {
    const last = reviews.findLast((each) => each.template === label && each.pin !== pin)?.pin ?? "";
    const before = stored.templateTexts.get(last);
    const names = [`reviewed ${last.slice(0, 12)}`, `now ${pin.slice(0, 12)}`] as const;
    return before === undefined ? [] : [{ template: label, diff: sourceDiff(before, text, names) }];
  });
  const findings = open.map(({ finding, copy }): ReviewItem => {
    const { earlierReason } = finding;
    return { ...reportedFinding(finding, [copy]), ...(earlierReason !== undefined && { earlierReason }) };
  });
  return { name, diffs, findings };
}
