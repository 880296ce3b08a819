import { code, document, list, prose } from "../markdown-text.ts";
import type { AuditGroup, AuditProblem, AuditReport } from "../../gate/audit/report.ts";
import { asidesOf, auditHeadline, causeText, examplesText, figure, shareOf, tokensText } from "./wording.ts";

export function formatAuditMarkdown(report: AuditReport): string {
  const counted = (group: AuditGroup): string =>
    `**${figure(group.rows)}** (${prose(shareOf(group.rows, report.rows))}): ${prose(causeText(group))}; ${prose(examplesText(group, report))}`;
  const problem = (each: AuditProblem): string => {
    const details = each.examples.flatMap(({ row, detail }) =>
      detail === undefined ? [] : [`Row ${row}: ${prose(detail)}`],
    );
    return [`### ${code(each.rule)}`, counted(each), ...list(details), `Repair: ${prose(each.repair)}`].join("\n\n");
  };
  const tokens = tokensText(report);
  return document(
    [
      `## chatgate audit: ${prose(auditHeadline(report))}`,
      ...(tokens === undefined ? [] : [`**Tokens:** ${tokens}`]),
      ...asidesOf(report).flatMap(({ title, summary, causes }) => [
        `**${title}:** ${prose(summary)}`,
        ...list(causes.map(counted), 20),
      ]),
      ...report.notes.map((note) => `Note: ${prose(note)}`),
    ],
    report.problems.map(problem),
  );
}
