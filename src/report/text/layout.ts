// Shares the rows of one screen among problems.
import type { Problem } from "../problems.ts";
import { counted, leadOf, statusOf } from "../wording.ts";
import { briefProblem, fullProblem, mark, sentence, shortProblem } from "./problem.ts";
import { COLUMNS, rowsOf } from "./screen.ts";
import { indented, type Style } from "./style.ts";

export interface Layout {
  readonly rows: number;
  /** Whether a problem is worth showing in full where there is room. */
  readonly deservesDetail: (problem: Problem) => boolean;
  readonly symbol?: string;
}

const heightOf = (lines: readonly string[]): number => rowsOf(indented(lines));

/**
 * The problems, most important first, in at most `rows` rows, or two if that is less. The first is shown in full if it
 * can be. Then every blocker is named, before any other is explained. Those that get no row are counted by rule.
 */
export function problemRows(
  problems: readonly Problem[],
  style: Style,
  { rows, deservesDetail, symbol }: Layout,
): string[] {
  if (style.whole) return problems.flatMap((problem) => fullProblem(problem, style, symbol));
  const shown = new Map<Problem, string[]>();
  const lines = (): string[] => [
    ...problems.flatMap((problem) => shown.get(problem) ?? []),
    ...countedRow(
      problems.filter((problem) => !shown.has(problem)),
      style,
      symbol,
    ),
  ];
  let used = 0;
  const show = (problem: Problem, form: string[], limit = rows): boolean => {
    const before = heightOf(shown.get(problem) ?? []);
    const isLast = shown.size + Number(!shown.has(problem)) === problems.length;
    const after = used - before + heightOf(form);
    if (heightOf(form) <= before || after + Number(!isLast) > limit) return false;
    shown.set(problem, form);
    used = after;
    return true;
  };
  const name = (some: readonly Problem[]): boolean =>
    some.every((each) => shown.has(each) || show(each, [briefProblem(each, style, symbol)], Math.max(2, rows)));
  const explain = (some: readonly Problem[], form: typeof shortProblem): void => {
    for (const each of some) if (shown.has(each)) show(each, form(each, style, symbol));
  };

  const [first] = problems;
  const worst = problems.filter((problem) => first && statusOf(problem) === statusOf(first));
  name(worst.slice(0, Math.max(1, rows / 3)));
  explain(worst.slice(0, 1).filter(deservesDetail), fullProblem);
  name(worst);
  explain(worst, shortProblem);
  name(problems);
  explain(worst.filter(deservesDetail), fullProblem);
  explain(problems, shortProblem);
  return lines();
}

function countedRow(problems: readonly Problem[], style: Style, symbol: string | undefined): string[] {
  const [first] = problems;
  if (!first) return [];
  const blockers = problems.filter((problem) => statusOf(problem) === "blocking");
  const parts = symbol
    ? [tally(problems, "more change")]
    : [
        tally(blockers, "more blocker", 3),
        tally(
          problems.filter((each) => !blockers.includes(each)),
          "more warning",
          3,
        ),
      ];
  return [
    `${symbol ?? mark(statusOf(first), style)} ${sentence(parts.filter(Boolean).join("; "), style, COLUMNS - 4)}`,
  ];
}

/** Such as "5 notes: field-lost (3), prefill and 1 more". Empty for none. */
export function tally(problems: readonly Problem[], noun: string, rulesNamed = 4): string {
  if (problems.length === 0) return "";
  const counts = new Map<string, number>();
  for (const { rule } of problems.map(leadOf)) counts.set(rule, (counts.get(rule) ?? 0) + 1);
  const named = [...counts].slice(0, rulesNamed).map(([rule, count]) => (count > 1 ? `${rule} (${count})` : rule));
  const rules = `${named.join(", ")}${counts.size > rulesNamed ? ", …" : ""}`;
  return `${counted(problems.length, noun)}${rulesNamed > 0 ? `: ${rules}` : ""}`;
}
