import { auditSecurity } from "../../checks/security/audit.ts";
import { EDITION } from "../../edition.ts";
import type { Review } from "../../fleet/lock/lock.ts";
import { LoadedModel } from "../../model/loaded-model.ts";
import { judgeForFleet, reviewedCopy } from "../check/verdict.ts";
import type { Member } from "../member.ts";
import { acceptanceOf } from "./acceptances.ts";

/**
 * An older release worded and grouped its findings in its own way. This gives its reviews of templates that have since
 * been edited as today's would have been written, by auditing the pinned texts again.
 */
export function restatedReviews({ stored, subject }: Member): Review[] {
  if (!stored || stored.lock.edition >= EDITION || stored.lock.reviews.length === 0) return [];
  const today = subject.model.files;
  const templates = today.templates.map((copy) => {
    const pin = stored.lock.templates.find(({ label }) => label === copy.label)?.pin ?? copy.pin;
    const text = stored.templateTexts.get(pin);
    return pin === copy.pin || text === undefined ? copy : { ...copy, pin, text };
  });
  if (templates.every((copy) => today.templates.includes(copy))) return [];
  const files = { ...today, templates };
  const { findings } = auditSecurity({ ...subject, model: new LoadedModel(files) });
  return judgeForFleet(findings, files, [], stored.lock).flatMap((finding) => {
    const copy = reviewedCopy(finding, files);
    return finding.reason === undefined ? [] : [acceptanceOf({ finding, copy }, finding.reason)];
  });
}
