import { formerReview } from "./former-reviews.ts";
import type { Check, Finding } from "../../checks/finding.ts";
import type { Lock, Review } from "../../fleet/lock/lock.ts";
import { sha256 } from "../../model/hash.ts";
import type { ModelFiles, TemplateCopy } from "../../model/model.ts";
import type { Status } from "../report.ts";
import { isSameFault } from "../review/same-fault.ts";
import { templateCopy } from "../../model/template-copy.ts";

/** A finding after reviews and policy. */
export interface Judged extends Finding {
  /** Long enough that nobody can craft a new finding that passes for a reviewed one. */
  readonly fingerprint: string;
  readonly id: string;
  readonly status: Status;
  readonly reason?: string;
  /** Why it was accepted for an earlier pin, if the edits since have left it as it was. */
  readonly earlierReason?: string;
  readonly known?: boolean;
  readonly new?: boolean;
}

export function isFatal({ fatal, note }: Finding): boolean {
  return fatal === true && !note;
}

export function isHighSecurity({ check, severity }: Pick<Finding, "check" | "severity">): boolean {
  return check === "security" && severity === "high";
}

export function isReviewable(finding: Finding): boolean {
  if (finding.note || isFatal(finding)) return false;
  return finding.check === "contract" || (finding.check === "security" && finding.severity !== "low");
}

/** Stands in where a model has only other files to review. */
export const NO_TEMPLATE = templateCopy({
  label: "none",
  name: "none",
  role: "shadowed",
  file: "",
  embedded: false,
  text: "",
});

/** The template whose pin a review of this finding is tied to. */
export function reviewedCopy(finding: Finding, { templates }: ModelFiles): TemplateCopy {
  const labels = [finding.place?.template, finding.where, "override", "default"];
  return (
    labels.map((label) => templates.find((copy) => copy.label === label)).find(Boolean) ?? templates[0] ?? NO_TEMPLATE
  );
}

function hashOf(finding: Finding): string {
  const { check, rule, baseSeverity: severity = finding.severity, where, engine, key, message } = finding;
  return sha256(JSON.stringify([check, rule, severity, where, engine, key ?? message]));
}

const shortened = (hash: string): string => hash.slice(0, 32);

function identified(findings: readonly Finding[]): (Finding & { fingerprint: string; id: string })[] {
  const ids = new Set<string>();
  return findings.map((finding) => {
    let fingerprint = hashOf(finding);
    while (ids.has(fingerprint.slice(0, 6))) fingerprint = sha256(fingerprint);
    ids.add(fingerprint.slice(0, 6));
    return { ...finding, fingerprint: shortened(fingerprint), id: fingerprint.slice(0, 6) };
  });
}

const isNote = ({ note, check, severity }: Finding): boolean => note ?? (check === "security" && severity === "low");

export function judgeForFleet(
  findings: readonly Finding[],
  files: ModelFiles,
  warn: readonly Check[],
  lock: Pick<Lock, "edition" | "reviews" | "warnings"> | undefined,
): Judged[] {
  const all = identified(findings);
  const present = new Set(all.map(({ fingerprint }) => fingerprint));
  const unclaimed = lock?.reviews.filter(({ fingerprint }) => !present.has(fingerprint)) ?? [];
  return all.map((finding): Judged => {
    if (isNote(finding)) return { ...finding, status: "note" };
    const copy = reviewedCopy(finding, files);
    const holds = (each: Review): boolean =>
      each.fingerprint === finding.fingerprint &&
      (each.pin === copy.pin || (finding.check === "contract" && isSameFault(each, finding, copy)));
    const review = isReviewable(finding) ? lock?.reviews.find(holds) : undefined;
    if (review) return { ...finding, status: "reviewed", reason: review.reason };
    const former = formerReview(
      finding,
      unclaimed.filter(({ pin }) => pin === copy.pin),
      (each) => shortened(hashOf(each)),
    );
    if (typeof former === "object") return { ...finding, status: "reviewed", reason: former.reason };
    if (isFatal(finding) || !warn.includes(finding.check)) {
      const isNew = lock && former !== "open" && (finding.since ?? 1) > lock.edition && !isHighSecurity(finding);
      return isNew ? { ...finding, status: "warning", new: true } : { ...finding, status: "blocking" };
    }
    return { ...finding, status: "warning", ...(lock?.warnings.includes(finding.id) && { known: true }) };
  });
}

/** With no config there is no policy: `high` fails. */
export function judgeForScan(findings: readonly Finding[]): Judged[] {
  return identified(findings).map((finding): Judged => {
    if (isNote(finding)) return { ...finding, status: "note" };
    return { ...finding, status: finding.severity === "high" ? "blocking" : "warning" };
  });
}
