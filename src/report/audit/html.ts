import { bullets, section, sentence, table } from "../html/parts.ts";
import { markup, type Content } from "../html/markup.ts";
import type { AuditGroup, AuditReport } from "../../gate/audit/report.ts";
import { asidesOf, auditHeadline, causeText, examplesText, figure, shareOf, tokensText } from "./wording.ts";
import { htmlPage } from "../html/page.ts";

const CHART = { bars: 40, barWidth: 20, height: 160, margin: 24 };

export function formatAuditHtml(report: AuditReport): string {
  const counts = (group: AuditGroup): Content[] => [
    sentence(causeText(group)),
    figure(group.rows),
    shareOf(group.rows, report.rows),
    examplesText(group, report),
  ];
  const header = ["Cause", "Rows", "Share", "Examples"];
  const problems = report.problems.map((problem) => [
    markup`<code>${problem.rule}</code>`,
    ...counts(problem),
    [
      sentence(problem.repair),
      bullets(problem.examples.flatMap(({ row, detail }) => (detail === undefined ? [] : [`Row ${row}: ${detail}`]))),
    ],
  ]);
  const tokens = tokensText(report);
  return htmlPage({ command: "chatgate audit", title: auditHeadline(report), ok: report.ok }, [
    section("Problems", problems.length === 0 ? [] : [table("Problems", ["Rule", ...header, "Repair"], problems)]),
    section("Tokens", tokens === undefined ? [] : [markup`<p>${tokens}</p>`, histogram(report.lengths)]),
    asidesOf(report).map(({ title, summary, causes }) =>
      section(title, [markup`<p>${summary}</p>`, causes.length > 0 && table(title, header, causes.map(counts))]),
    ),
    section("Notes", report.notes.length === 0 ? [] : [bullets(report.notes)]),
  ]);
}

function histogram({ tokens, rows }: AuditReport["lengths"]): Content {
  const { bars, barWidth, height, margin } = CHART;
  const step = Math.ceil(((tokens.at(-1) ?? 0) + 1) / bars);
  const counts = Array.from({ length: bars }, (_, bar) =>
    rows.reduce((sum, count, index) => sum + (Math.floor((tokens[index] ?? 0) / step) === bar ? count : 0), 0),
  );
  const most = Math.max(1, ...counts);
  const shapes = counts.map((count, bar) => {
    const size = count === 0 ? 0 : Math.max(1, Math.round((height * count) / most));
    const label = `${figure(bar * step)} to ${figure((bar + 1) * step - 1)} tokens: ${figure(count)} rows`;
    return [
      markup`<rect x="${bar * barWidth}" y="${margin + height - size}" width="${barWidth - 2}" height="${size}"><title>${label}</title></rect>`,
      bar % 5 === 0 && markup`<text x="${bar * barWidth}" y="${height + 2 * margin - 8}">${figure(bar * step)}</text>`,
    ];
  });
  return markup`<svg viewBox="0 0 ${bars * barWidth} ${height + 2 * margin}" role="img" aria-label="Histogram of the rows' lengths in tokens" fill="currentColor" font-size="12"><text y="12">Rows by length in tokens; the tallest bar has ${figure(most)}</text>${shapes}</svg>`;
}
