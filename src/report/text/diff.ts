import type { DifferenceGroup, DiffReport } from "../../gate/diff-report.ts";
import { DIFF_SECTIONS, diffHeadline, diffScope, factText, unreachedText } from "../diff-wording.ts";
import { problemsOf } from "../problems.ts";
import { counted, oneLine } from "../wording.ts";
import { fullProblem, sentence } from "./problem.ts";
import { diffLines, indented, listed, page, styleOf, type Style, type TextOptions } from "./style.ts";
import { conversationLines } from "./conversation.ts";

const NAMES_SHOWN = 6;

export function titled(title: string, lines: readonly string[], style: Style): string[] {
  return lines.length === 0 ? [] : [style.bold(title), ...indented(lines), ""];
}

export function closing(
  { ok, skipped }: Pick<DiffReport, "ok" | "skipped">,
  remarks: readonly string[],
  verdict: string,
  style: Style,
): string[] {
  return [
    ...skipped.map((reason) => `${style.yellow("skipped")} ${sentence(reason, style)}`),
    ...remarks.map((remark) => style.dim(oneLine(remark))),
    style.bold((ok ? style.green : style.red)(verdict)),
  ];
}

export function formatDiffText(report: DiffReport, options: TextOptions = {}): string {
  const style = styleOf(options);
  const { sources, templates, files, facts, security, unreached } = report;
  const source = [
    ...templates.flatMap(({ diff }) => diffLines(diff, style)),
    ...files.map(({ name, change }) => oneLine(`${name} ${change}`)),
  ];
  return page([
    oneLine(`From ${sources.old} to ${sources.new}`),
    "",
    ...titled(DIFF_SECTIONS.source, source, style),
    ...titled(
      DIFF_SECTIONS.text,
      report.text.flatMap((group) => groupLines(group, style)),
      style,
    ),
    ...titled(
      DIFF_SECTIONS.ids,
      report.ids.flatMap((group) => groupLines(group, style)),
      style,
    ),
    ...titled(
      DIFF_SECTIONS.masks,
      (report.masks ?? []).flatMap((group) => groupLines(group, style)),
      style,
    ),
    ...titled(
      DIFF_SECTIONS.facts,
      facts.map((fact) => sentence(factText(fact), style)),
      style,
    ),
    ...titled(
      DIFF_SECTIONS.security,
      problemsOf(security).flatMap((problem) => fullProblem(problem, style)),
      style,
    ),
    ...titled(
      DIFF_SECTIONS.unreached,
      unreached.map((edit) => oneLine(unreachedText(edit))),
      style,
    ),
    ...closing(report, [...report.remarks, diffScope(report)], diffHeadline(report), style),
  ]);
}

function groupLines({ cause, differences }: DifferenceGroup, style: Style): string[] {
  const shown = style.verbose ? differences : differences.slice(0, 1);
  const others = differences.slice(shown.length).map(({ name }) => name);
  const details = shown.flatMap(({ name, message, now, request }) => [
    sentence(`${name}: ${message}`, style),
    ...conversationLines("Request", request, now, style),
  ]);
  return [
    `${style.red("✗")} ${style.bold(oneLine(cause))} ${style.dim(`(${counted(differences.length, "conversation")})`)}`,
    ...indented([...details, ...(others.length > 0 ? [oneLine(`also ${listed(others, NAMES_SHOWN)}`)] : [])]),
    "",
  ];
}
