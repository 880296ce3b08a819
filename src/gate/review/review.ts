import { ChatgateError } from "../../chat/errors.ts";
import { modelNamed } from "../../fleet/config/config.ts";
import { replaceReviews } from "../../fleet/lock/write.ts";
import { quote } from "../../jinja/visible.ts";
import { memberAnalysis } from "../check/run-checks.ts";
import { isHighSecurity, judgeForFleet, type Judged } from "../check/verdict.ts";
import { openFleet, openMember } from "../member.ts";
import { requiredReason, type FleetOptions } from "../options.ts";
import { withCurrentTexts } from "../record/snapshot.ts";
import { acceptanceOf, neededReviews, openFindings } from "./acceptances.ts";
import { reviewSheet, type ReviewItem, type ReviewSheet } from "./sheet.ts";
import { mustLeaveCache, withoutCache } from "../../model/cache.ts";
import { withEarlierReviews } from "./reopened.ts";

export interface Acceptance {
  readonly id: string;
  readonly reason: string;
}

export interface ReviewOptions extends FleetOptions {
  /** The ids of the findings to accept. */
  readonly accept?: readonly string[] | undefined;
  /** Accepts every open finding but the high security ones. */
  readonly all?: boolean | undefined;
  readonly reason?: string | undefined;
  /** Asks a person, in place of the three options above. */
  readonly decide?: ((sheet: ReviewSheet) => Promise<readonly Acceptance[]>) | undefined;
}

export interface ReviewResult extends Pick<ReviewSheet, "name" | "diffs"> {
  readonly accepted: readonly ReviewItem[];
  readonly open: readonly ReviewItem[];
}

/** Accepts security and contract findings for the template's present pin. With no option it only lists them. */
export async function review(name: string, options: ReviewOptions = {}): Promise<ReviewResult> {
  if (mustLeaveCache(options)) return withoutCache(() => review(name, options));
  const fleet = await openFleet(options);
  const member = await openMember(fleet, modelNamed(fleet.config, name));
  const { stored, subject, settings } = member;
  if (!stored) throw new ChatgateError(`${name} has no lock yet; run \`chatgate record ${name} --reason TEXT\` first`);
  const { files } = subject.model;
  const analysis = await memberAnalysis(member).finally(() => subject.model.tokenizer?.release());
  const judged = judgeForFleet(analysis.findings, files, settings.warn, stored.lock);
  const open = openFindings(withEarlierReviews(judged, member), files);
  const sheet = reviewSheet(name, open, stored);

  const decided = options.decide && open.length > 0 ? await options.decide(sheet) : chosen(sheet, judged, options);
  const reasons = new Map(decided.map(({ id, reason }) => [id, requiredReason(reason, "review")]));
  const added = open.flatMap((each) => {
    const reason = reasons.get(each.finding.id);
    return reason === undefined ? [] : [acceptanceOf(each, reason)];
  });
  if (added.length > 0) {
    const lock = { ...stored.lock, reviews: [...stored.lock.reviews, ...added] };
    const reviews = neededReviews(lock, judgeForFleet(analysis.findings, files, settings.warn, lock), files);
    const folder = { ...stored, lock: { ...lock, reviews }, templateTexts: withCurrentTexts(member) };
    await replaceReviews(fleet.config, name, stored, folder);
  }
  const accepted = sheet.findings.flatMap((item): ReviewItem[] => {
    const reason = reasons.get(item.id);
    return reason === undefined ? [] : [{ ...item, status: "reviewed", reason }];
  });
  return { name, diffs: sheet.diffs, accepted, open: sheet.findings.filter(({ id }) => !reasons.has(id)) };
}

function chosen({ name, findings }: ReviewSheet, judged: readonly Judged[], options: ReviewOptions): Acceptance[] {
  const { accept = [], all = false } = options;
  if (accept.length === 0 && !all) return [];
  const reason = requiredReason(options.reason, "review");
  const known = [...findings, ...judged.filter(({ status }) => status === "reviewed")].map(({ id }) => id);
  const unknown = accept.find((id) => !known.includes(id));
  if (unknown !== undefined) {
    const open =
      findings.length > 0 ? `The open ones are ${findings.map(({ id }) => id).join(", ")}.` : "None is open.";
    throw new ChatgateError(`${name} has no security or contract finding ${quote(unknown)} to accept. ${open}`);
  }
  return findings.flatMap((item) =>
    accept.includes(item.id) || (all && !isHighSecurity(item)) ? [{ id: item.id, reason }] : [],
  );
}
