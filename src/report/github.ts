import type { ModelReport } from "../gate/report.ts";
import { titleOf, type AnyReport } from "./any-report.ts";
import { asFindings } from "./as-findings.ts";
import { problemsOf, type Problem } from "./problems.ts";
import {
  hasFileLine,
  isOpen,
  leadOf,
  oneLine,
  problemLines,
  skippedText,
  VERDICT_LABELS,
  verdictOf,
  withoutCommands,
  worstFirst,
} from "./wording.ts";
import { ruleName } from "../checks/rule.ts";

const FINDINGS_SHOWN = 3;

type Properties = Readonly<Record<string, string | number | undefined>>;

/** Workflow commands. GitHub shows ten annotations of each level per step, so a problem gets one, worst first. */
export function formatGithub(report: AnyReport): string {
  const lines = [...worstFirst(asFindings(report).models).flatMap(modelLines), logLine(titleOf(report))];
  return `${lines.join("\n")}\n`;
}

function modelLines(model: ModelReport): string[] {
  const { name, error, skipped } = model;
  const problems = problemsOf(model.findings);
  const open = problems.filter(isOpen);
  const quiet = problems.length - open.length;
  const about = (level: string, title: string, lines: string[]): string[] =>
    lines.length === 0 ? [] : [command(level, { title: `${name}: ${title}` }, lines)];
  return [
    logLine(`${name}: ${VERDICT_LABELS[verdictOf(model)].toLowerCase()}`),
    ...about("error", "not checked", error === undefined ? [] : [`${name} could not be checked: ${error}`]),
    ...open.map((problem) => annotation(name, problem)),
    ...about(
      "notice",
      "skipped checks",
      skipped.map((skip) => `${name}: skipped ${skippedText(skip)}`),
    ),
    ...(quiet > 0 ? [logLine(`${name}: ${quiet} known, noted or reviewed; see the summary`)] : []),
    ...model.remarks.map((remark) => logLine(`${name}: ${remark}`)),
  ];
}

function annotation(model: string, problem: Problem): string {
  const lead = leadOf(problem);
  const { line, column, endLine = line, endColumn } = lead;
  // The runner accepts columns only within one line, and counts the last one in.
  const columns = endLine === line &&
    column !== undefined && { col: column, endColumn: Math.max(column, (endColumn ?? column) - 1) };
  const properties = {
    title: `${model}: ${ruleName(lead)}`,
    file: lead.file,
    ...(hasFileLine(lead) && { line, endLine, ...columns }),
  };
  return command(lead.status === "blocking" ? "error" : "warning", properties, problemLines(problem, FINDINGS_SHOWN));
}

function command(name: string, properties: Properties, lines: readonly string[]): string {
  const pairs = Object.entries(properties).flatMap(([key, value]) =>
    value === undefined ? [] : [`${key}=${inert(String(value)).replaceAll(/[%:,]/g, encodeURIComponent)}`],
  );
  const data = lines.map((line) => inert(line).replaceAll("%", "%25")).join("%0A");
  return `::${name} ${pairs.join(",")}::${data}`;
}

function logLine(text: string): string {
  return `chatgate: ${inert(text)}`;
}

function inert(text: string): string {
  return withoutCommands(oneLine(text));
}
