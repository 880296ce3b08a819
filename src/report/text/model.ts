// What is said of one model, under its heading.
import { syntaxError } from "../../checks/contract/rules/syntax-error.ts";
import { isHighSecurity } from "../../gate/check/verdict.ts";
import type { ModelReport, ReportedFinding } from "../../gate/report.ts";
import { append } from "../../jinja/multimap.ts";
import { visible } from "../../jinja/visible.ts";
import { problemsOf, type Problem } from "../problems.ts";
import { counted, isOpen, leadOf, oneLine, skippedText, statusOf } from "../wording.ts";
import { problemRows, tally } from "./layout.ts";
import { mark, sentence } from "./problem.ts";
import { COLUMNS, rowsOf } from "./screen.ts";
import { indented, listed, type Style } from "./style.ts";
import { profileChanged } from "../../checks/golden/rules/profile-changed.ts";
import { caseRefused } from "../../checks/expect/rules/case-refused.ts";
import { caseMisread } from "../../checks/expect/rules/case-misread.ts";

const ROW = COLUMNS - 2;

export const isDrift = ({ check }: ReportedFinding): boolean => check === "provenance" || check === "golden";
/** `record` would refuse, or would pin a case that is not the one meant. */
export const needsFixFirst = ({ rule }: ReportedFinding): boolean =>
  [syntaxError, caseRefused, caseMisread].some(({ id }) => id === rule);

/** What an edit did to the prompt says more than that the file changed. */
function urgencyOf(problem: Problem): number {
  const lead = leadOf(problem);
  if (statusOf(problem) !== "blocking") return 5;
  if (isHighSecurity(lead) || needsFixFirst(lead)) return 0;
  if (lead.check === "golden" && lead.rule !== profileChanged.id) return 1;
  return lead.check === "provenance" ? 2 : isDrift(lead) ? 3 : 4;
}

const isReopened = ({ findings }: Problem): boolean => findings.every(({ reopened }) => reopened);

/** What there is to act on, most urgent first, without the reviews that merely reopened. */
export function openProblems({ findings }: ModelReport): Problem[] {
  return problemsOf(findings)
    .filter((problem) => isOpen(problem) && !isReopened(problem))
    .toSorted((a, b) => urgencyOf(a) - urgencyOf(b));
}

/** Why a model does not pass. */
export function causeOf(model: ModelReport): string | undefined {
  const blocker = openProblems(model).find((problem) => statusOf(problem) === "blocking");
  const isWaiting = model.findings.some(({ reopened }) => reopened);
  return model.error?.split("\n")[0] ?? blocker?.title ?? (isWaiting ? "an edit reopened its reviews" : undefined);
}

/** What was checked. */
export function scopeOf({ cases, coverage, engines, server }: ModelReport): string {
  const sum = (key: "reached" | "total"): number => coverage.reduce((total, each) => total + each[key], 0);
  const parts = [
    ...(server ? [`as ${server.name}`] : []),
    ...(cases > 0 ? [counted(cases, "case")] : []),
    ...(sum("total") > 0 ? [`${sum("reached")} of ${sum("total")} branches`] : []),
    ...engines.map(({ name, version }) => `${name} ${version}`),
  ];
  return oneLine(parts.join(", "));
}

const TIGHT = 12;

/** In `rows` rows if it can be. */
export function modelLines(
  model: ModelReport,
  style: Style,
  rows: number,
  deservesDetail: (problem: Problem) => boolean = () => true,
): string[] {
  const all = problemsOf(model.findings);
  const error = model.error === undefined ? [] : `${style.red("not checked:")} ${visible(model.error)}`.split("\n");
  if (style.verbose) {
    const notices = [
      ...skippedLines(model, style),
      ...missedLines(model),
      ...model.remarks.map((each) => style.dim(oneLine(each))),
    ];
    return [...error, ...problemRows(all, style, { rows, deservesDetail }), ...notices];
  }
  const rest = [
    ...reopenedLine(all.filter(isReopened), style),
    ...quietLines(
      all.filter((problem) => !isOpen(problem)),
      model,
      style,
      rows < TIGHT,
    ),
  ];
  const room = rows - rowsOf(indented([...error, ...rest]));
  return [...error, ...problemRows(openProblems(model), style, { rows: room, deservesDetail }), ...rest];
}

function reopenedLine(problems: readonly Problem[], style: Style): string[] {
  if (problems.length === 0) return [];
  const text = `${tally(problems, "review", 0)} reopened, though the edit left the finding${problems.length > 1 ? "s as they were" : " as it was"}`;
  return [`${mark("blocking", style)} ${text} ${style.dim("(`record --keep-reviews` closes that)")}`];
}

/** What does not need acting on is counted: on a row for each kind, or all on one. */
function quietLines(problems: readonly Problem[], model: ModelReport, style: Style, isTight: boolean): string[] {
  const having = (status: string): Problem[] => problems.filter((each) => statusOf(each) === status);
  const tallies = [
    tally(having("warning"), "known warning", 2),
    tally(having("reviewed"), "reviewed finding", 0),
    tally(having("note"), "note", isTight ? 0 : 3),
    isTight && model.skipped.length > 0 ? `${counted(model.skipped.length, "check")} skipped` : "",
  ].filter(Boolean);
  const dimmed = (parts: readonly string[], width = ROW): string[] =>
    parts.length > 0 ? [style.dim(sentence(parts.join("; "), style, width))] : [];
  if (isTight) return dimmed(tallies);
  const skipped = skippedLines(model, style);
  const checks = [...new Set(model.skipped.map(({ check }) => check))].join(", ");
  const many = `${counted(model.skipped.length, "check")} (${checks}), such as ${model.skipped[0]?.reason}`;
  return [
    ...dimmed(tallies),
    ...(skipped.length > 2 ? [skippedLine(many, style)] : skipped),
    ...dimmed(model.remarks, ROW + COLUMNS),
  ];
}

const skippedLine = (text: string, style: Style): string =>
  `${style.yellow("skipped")} ${sentence(text, style, ROW - "skipped ".length)}`;

function skippedLines({ skipped }: ModelReport, style: Style): string[] {
  const groups = new Map<string, (string | undefined)[]>();
  for (const { where, ...skip } of skipped) append(groups, skippedText(skip), where);
  return [...groups].map(([text, all]) => {
    const places = all.filter((where) => where !== undefined);
    return skippedLine(places.length > 0 ? `${text} (${listed(places, style.verbose ? Infinity : 4)})` : text, style);
  });
}

function missedLines({ coverage }: ModelReport): string[] {
  return coverage.flatMap(({ template, missed }) => {
    const lines = [...new Set(missed.map(({ line }) => line))].toSorted((a, b) => a - b).join(", ");
    return lines ? [oneLine(`branches that no case takes, in the ${template} template: lines ${lines}`)] : [];
  });
}
