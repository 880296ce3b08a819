import type { AuditGroup, AuditProblem, AuditReport } from "../../gate/audit/report.ts";
import { indented, page, styleOf, type TextOptions } from "../text/style.ts";
import { oneLine } from "../wording.ts";
import { COLUMNS, fitted } from "../text/screen.ts";
import { asidesOf, auditHeadline, causeText, examplesText, figure, shareOf, tokensText } from "./wording.ts";

/** So many keep the report on one screen. */
const SHOWN = { inFull: 5, problems: 10, causes: 3 };

export function formatAuditText(report: AuditReport, options: TextOptions = {}): string {
  const style = styleOf(options);
  const fit = (text: string): string => (style.whole ? oneLine(text) : fitted(oneLine(text), COLUMNS - 2));
  const shown = <Item>(
    items: readonly Item[],
    limit: number,
    linesOf: (item: Item, index: number) => string[],
  ): string[] => {
    const some = style.whole ? items : items.slice(0, limit);
    const rest = items.length - some.length;
    return indented([
      ...some.flatMap(linesOf),
      ...(rest > 0 ? [style.dim(`and ${rest} more; --verbose shows all`)] : []),
    ]);
  };
  const counts = ({ rows }: AuditGroup): string =>
    `${figure(rows).padStart(figure(report.rows).length)} ${shareOf(rows, report.rows).padStart(6)}  `;
  const problemLines = (problem: AuditProblem, index: number): string[] => {
    const margin = " ".repeat(counts(problem).length);
    const title = `${counts(problem)}${problem.rule}: ${causeText(problem)}`;
    const places = examplesText(problem, report);
    if (index >= SHOWN.inFull && !style.whole) return [fit(`${title}; ${places}`)];
    const detail = problem.examples[0]?.detail;
    const more = [places, ...(detail === undefined ? [] : [detail])].map((line) => fit(margin + line));
    return [style.bold(oneLine(title)), ...more, `${margin}Repair: ${oneLine(problem.repair)}`];
  };
  const tokens = tokensText(report);
  return page([
    `${report.ok ? style.green("✓") : style.red("✗")} ${style.bold(oneLine(auditHeadline(report)))}`,
    "",
    ...shown(report.problems, SHOWN.problems, problemLines),
    "",
    ...(tokens === undefined ? [] : [`Tokens: ${tokens}`]),
    ...asidesOf(report).flatMap(({ title, summary, causes }) => [
      `${title}: ${oneLine(summary)}`,
      ...shown(causes, SHOWN.causes, (cause) => [
        fit(`${counts(cause)}${causeText(cause)}; ${examplesText(cause, report)}`),
      ]),
    ]),
    ...report.notes.map((note) => style.dim(`Note: ${oneLine(note)}`)),
  ]);
}
