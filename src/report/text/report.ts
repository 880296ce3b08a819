import type { ModelReport, Report } from "../../gate/report.ts";
import { visible } from "../../jinja/visible.ts";
import { problemsOf, type Problem } from "../problems.ts";
import { counted, headline, isOpen, leadOf, oneLine, skippedText, statusOf, verdictOf } from "../wording.ts";
import { briefProblem, fullProblem, sentence } from "./problem.ts";
import { profileLines } from "./profile.ts";
import { indented, listed, page, styleOf, type Style, type TextOptions } from "./style.ts";

export function formatText(report: Report, options: TextOptions = {}): string {
  const style = styleOf(options);
  const isScan = report.command === "scan";
  return page([
    ...report.models.flatMap((model) => [
      modelHeading(model, style),
      ...indented(modelLines(model, style, isScan ? "listed" : "counted")),
      ...(isScan ? [""] : []),
    ]),
    "",
    ...(isScan ? profileLines(report.models, style) : []),
    style.bold((report.ok ? style.green : style.red)(headline(report))),
  ]);
}

function modelHeading(model: ModelReport, style: Style): string {
  const symbol = { pass: style.green("✓"), fail: style.red("✗"), error: style.red("?") }[verdictOf(model)];
  return `${symbol} ${style.bold(oneLine(model.name))}  ${style.dim(scopeOf(model))}`.trimEnd();
}

/** What was checked. */
export function scopeOf({ cases, coverage, engines }: ModelReport): string {
  const sum = (key: "reached" | "total"): number => coverage.reduce((total, each) => total + each[key], 0);
  const parts = [
    ...(cases > 0 ? [counted(cases, "case")] : []),
    ...(sum("total") > 0 ? [`${sum("reached")} of ${sum("total")} branches`] : []),
    ...engines.map(({ name, version }) => `${name} ${version}`),
  ];
  return oneLine(parts.join(", "));
}

/** `notes` says whether each note gets a line, or all of them one. */
export function modelLines(model: ModelReport, style: Style, notes: "listed" | "counted"): string[] {
  const problems = problemsOf(model.findings);
  const full = problems.filter((problem) => style.verbose || isOpen(problem));
  const having = (status: string): Problem[] =>
    problems.filter((each) => !full.includes(each) && statusOf(each) === status);
  return [
    ...(model.error === undefined ? [] : `${style.red("not checked:")} ${visible(model.error)}`.split("\n")),
    ...full.flatMap((problem) => fullProblem(problem, style)),
    ...tally(having("warning"), "known warning", style),
    ...(notes === "listed"
      ? having("note").map((each) => briefProblem(each, style))
      : tally(having("note"), "note", style)),
    ...tally(having("reviewed"), "reviewed finding", style),
    ...skippedLines(model, style),
    ...(style.verbose ? missedLines(model) : []),
    ...model.remarks.map((remark) => style.dim(oneLine(remark))),
  ];
}

function tally(problems: readonly Problem[], noun: string, style: Style): string[] {
  if (problems.length === 0) return [];
  const rules = [...new Set(problems.map((problem) => leadOf(problem).rule))];
  return [style.dim(`${counted(problems.length, noun)}: ${listed(rules, 6)}`)];
}

function skippedLines({ skipped }: ModelReport, style: Style): string[] {
  const groups = new Map<string, string[]>();
  for (const { where, ...skip } of skipped) {
    const text = skippedText(skip);
    groups.set(text, [...(groups.get(text) ?? []), ...(where === undefined ? [] : [where])]);
  }
  return [...groups].map(([text, places]) => {
    const scope = places.length > 0 ? ` (${listed(places, style.verbose ? Infinity : 4)})` : "";
    return `${style.yellow("skipped")} ${sentence(text + scope, style)}`;
  });
}

function missedLines({ coverage }: ModelReport): string[] {
  return coverage.flatMap(({ template, missed }) => {
    const lines = [...new Set(missed.map(({ line }) => line))].toSorted((a, b) => a - b).join(", ");
    return lines ? [oneLine(`branches that no case takes, in the ${template} template: lines ${lines}`)] : [];
  });
}
