import type { ReviewResult } from "../../gate/review/review.ts";
import type { ReviewItem, ReviewSheet } from "../../gate/review/sheet.ts";
import { counted, oneLine } from "../wording.ts";
import { briefProblem, fullProblem } from "./problem.ts";
import { diffLines, indented, page, styleOf, type Style, type TextOptions } from "./style.ts";

const alone = (item: ReviewItem) => ({ title: item.message, findings: [item] }) as const;

/** A person is about to approve these, so nothing is shortened. */
export const reviewStyle = (options: TextOptions): Style => styleOf({ ...options, verbose: true });

export function changeLines({ diffs }: Pick<ReviewSheet, "diffs">, style: Style): string[] {
  return diffs.flatMap(({ template, diff }) => [
    style.bold(oneLine(`The ${template} template has changed since its last review:`)),
    ...indented(diffLines(diff, style)),
    "",
  ]);
}

export function itemLines(item: ReviewItem, style: Style): string[] {
  return fullProblem(alone(item), style);
}

export function unchangedLines(items: readonly ReviewItem[], style: Style): string[] {
  if (items.length === 0) return [];
  const lines = items.flatMap((item) => [
    `${briefProblem(alone(item), style)} ${item.severity}, id ${item.id}`,
    `  accepted before because: ${oneLine(item.earlierReason ?? "")}`,
  ]);
  return [style.bold(`${counted(items.length, "finding")} unchanged since the last review:`), ...indented(lines), ""];
}

/** Everything that a review without a terminal took or left. */
export function formatReviewed(result: ReviewResult, options: TextOptions): string {
  const style = reviewStyle(options);
  const items = [...result.accepted, ...result.open];
  const fresh = items.filter(({ earlierReason }) => earlierReason === undefined);
  return page([
    ...changeLines(result, style),
    ...(result.diffs.length > 0 && fresh.length > 0 ? [style.bold("New since the last review:")] : []),
    ...fresh.flatMap((item) => itemLines(item, style)),
    ...unchangedLines(
      items.filter((item) => !fresh.includes(item)),
      style,
    ),
    ...reviewSummary(result),
  ]);
}

export function reviewSummary({ name, accepted, open }: ReviewResult): string[] {
  if (accepted.length + open.length === 0) return [oneLine(`${name}: nothing to review`)];
  const ids = open.map(({ id }) => id).join(" ");
  const high = open.some(({ check, severity }) => check === "security" && severity === "high");
  return [
    oneLine(`${name}: ${counted(accepted.length, "finding")} accepted, ${open.length} still open`),
    ...(open.length > 0 ? [`To accept what is open: --accept ${ids} --reason TEXT`] : []),
    ...(high ? ["--all never takes a high security finding; that needs its id."] : []),
  ];
}
