import { shellWord } from "../../gate/flags/shell.ts";
import type { ReviewResult } from "../../gate/review/review.ts";
import type { ReviewItem, ReviewSheet } from "../../gate/review/sheet.ts";
import { counted, oneLine } from "../wording.ts";
import { briefProblem, fullProblem } from "./problem.ts";
import { diffLines, indented, page, styleOf, type Style, type TextOptions } from "./style.ts";
import { isHighSecurity } from "../../gate/check/verdict.ts";
import { nextLine } from "./next-step.ts";

const alone = (item: ReviewItem) => ({ title: item.message, findings: [item] }) as const;

/** A person is about to approve these, so nothing is shortened. */
export const reviewStyle = (options: TextOptions): Style => ({ ...styleOf(options), whole: true });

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
    briefProblem({ title: `${item.id} ${item.message}`, findings: [item] }, { ...style, whole: style.verbose }),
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
  const ids = open.map(({ id }) => id).join(" ");
  const verdict = `${counted(accepted.length, "finding")} accepted, ${open.length} still open`;
  const step =
    open.length > 0
      ? `repair what is open, or accept it with \`chatgate review ${shellWord(name)} --accept ${ids} --reason TEXT\`.`
      : "run `chatgate check`.";
  return [
    oneLine(`${name}: ${accepted.length + open.length === 0 ? "nothing to review" : verdict}`),
    ...(open.some(isHighSecurity) ? ["--all never takes a high security finding; that needs its id."] : []),
    nextLine(step, styleOf({})),
  ];
}
