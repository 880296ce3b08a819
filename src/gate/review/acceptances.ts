import type { Lock, Review } from "../../fleet/lock/lock.ts";
import type { ModelFiles, TemplateCopy } from "../../model/model.ts";
import { isReviewable, NO_TEMPLATE, reviewedCopy, type Judged } from "../check/verdict.ts";
import { faultOf } from "./same-fault.ts";

export interface OpenFinding {
  readonly finding: Judged;
  /** The template whose pin an acceptance would hold for. */
  readonly copy: TemplateCopy;
}

export function openFindings(findings: readonly Judged[], files: ModelFiles): OpenFinding[] {
  return findings.flatMap((finding) => {
    const copy = reviewedCopy(finding, files);
    return isReviewable(finding) && finding.status !== "reviewed" ? [{ finding, copy }] : [];
  });
}

export function acceptanceOf({ finding, copy }: OpenFinding, reason: string): Review {
  const { fingerprint, check, rule, place, message } = finding;
  const fault = check === "contract" ? faultOf(finding, copy) : undefined;
  return { fingerprint, check, rule, template: copy.label, pin: copy.pin, line: place?.line, message, fault, reason };
}

/** The reviews, with each one that holds restated for the present pin and wording, which a later edit is compared with. */
export function repinned(reviews: readonly Review[], findings: readonly Judged[], files: ModelFiles): Review[] {
  const moved = findings.flatMap((finding) => {
    const { fingerprint, message, reason } = finding;
    const copy = reviewedCopy(finding, files);
    if (reason === undefined) return [];
    const isCurrent = reviews.some(
      (each) => each.fingerprint === fingerprint && each.pin === copy.pin && each.message === message,
    );
    return isCurrent ? [] : [acceptanceOf({ finding, copy }, reason)];
  });
  return [...reviews.filter((old) => !moved.some(({ fingerprint }) => fingerprint === old.fingerprint)), ...moved];
}

/** Reviews of an earlier pin are kept only while a finding is open, for the next review to compare with. */
export function neededReviews(lock: Lock, findings: readonly Judged[], files: ModelFiles): Review[] {
  const live = new Set([...lock.templates, ...files.templates, NO_TEMPLATE].map(({ pin }) => pin));
  const waiting = new Set(openFindings(findings, files).map(({ copy }) => copy.label));
  return lock.reviews.filter(({ pin, template }) => live.has(pin) || waiting.has(template));
}
