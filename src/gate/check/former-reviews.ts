// The first edition had a finding for each text and each decision. Its reviews count for the finding that holds them now.
import type { Finding } from "../../checks/finding.ts";
import type { Review } from "../../fleet/lock/lock.ts";

/**
 * `reviews` are those for the finding's own pin that no present finding answers to. Gives `open` if a part of it was
 * reported and never accepted, and nothing if it is new.
 */
export function formerReview(
  finding: Finding,
  reviews: readonly Review[],
  fingerprintOf: (finding: Finding) => string,
): Review | "open" | undefined {
  const { formerly, severity } = finding;
  if (!formerly) return undefined;
  const { rules, places, keys = [], isWider } = formerly;
  const own = reviews.filter(({ rule }) => rules.includes(rule));
  if (severity === "high") {
    // The severity is in the fingerprint, so what was accepted as `medium` is not accepted as `high`.
    const fingerprints = rules.flatMap((rule) => keys.map((key) => fingerprintOf({ ...finding, rule, key })));
    return own.find(({ fingerprint }) => fingerprints.includes(fingerprint));
  }
  const unused = new Set(own);
  const found = places.map(({ from, to }) => {
    const review = [...unused].find(({ line = 0 }) => from <= line && line <= to);
    if (review) unused.delete(review);
    return review;
  });
  if (found.includes(undefined)) return "open";
  return isWider ? undefined : (found[0] ?? (rules.length === 1 ? own[0] : undefined));
}
