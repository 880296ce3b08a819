// What `add` and `record` did, and what is left to do.
import type { AddResult } from "../../gate/add.ts";
import type { RecordedModel, RecordResult } from "../../gate/record/record.ts";
import type { ModelReport, ReportedFinding } from "../../gate/report.ts";
import { problemsOf } from "../problems.ts";
import { counted, oneLine } from "../wording.ts";
import { briefProblem, fullProblem } from "./problem.ts";
import { modelLines, scopeOf } from "./report.ts";
import { indented, listed, page, styleOf, type Style, type TextOptions } from "./style.ts";

export function formatAdded({ config, folder, vendored, workflow, report }: AddResult, options: TextOptions): string {
  const style = styleOf(options);
  const pins = Object.entries(report.pins).map(([label, pin]) => `pinned the ${label} template: ${pin.slice(0, 12)}`);
  const facts = [
    ...pins,
    `recorded ${folder}/: ${scopeOf(report)}`,
    ...(vendored === undefined ? [] : [`copied the model's files to ${vendored}`]),
    ...(workflow === undefined
      ? []
      : [`wrote ${workflow}; it needs chatgate in package.json, as a git URL or a tarball`]),
  ];
  return page([
    `${style.green("✓")} ${style.bold(oneLine(`Added ${report.name} to ${config}`))}`,
    ...indented(facts.map(oneLine)),
    "",
    ...indented(remainingLines(report, style, "listed")),
    "",
    nextStep(report) ?? "Next: run `chatgate check`, and commit the new files.",
  ]);
}

export function formatRecorded({ models }: RecordResult, options: TextOptions): string {
  const style = styleOf(options);
  return page(models.flatMap((model) => recordedLines(model, style)));
}

/** The lists of cases already tell of these. */
const LISTED_RULES = new Set(["golden-missing", "golden-orphaned"]);

function recordedLines({ name, outcome, changes, cases, report }: RecordedModel, style: Style): string[] {
  const title = style.bold(oneLine(name));
  if (outcome === "error" || outcome === "refused") {
    const findings = report.findings.filter((each) => each.status === "blocking" && each.check !== "security");
    return [
      `${style.red("✗")} ${title}: nothing was recorded`,
      ...indented(modelLines({ ...report, findings }, style, "counted")),
    ];
  }
  const labels = { added: "new", changed: "changed", removed: "removed", accepted: "with the engine's own answer" };
  const lists = (["added", "changed", "removed", "accepted"] as const)
    .filter((key) => cases[key].length > 0)
    .map((key) => oneLine(`${counted(cases[key].length, "case")} ${labels[key]}: ${listed(cases[key], 30)}`));
  const accepted = changes.filter(({ rule }) => !LISTED_RULES.has(rule)).map(withoutRepair);
  return [
    `${style.green("✓")} ${title}: ${outcome === "recorded" ? "recorded" : "nothing to record"}  ${style.dim(scopeOf(report))}`,
    ...indented([
      ...problemsOf(accepted).flatMap((problem) => fullProblem(problem, style, style.green("+"))),
      ...lists,
      ...remainingLines({ ...report, skipped: [], remarks: [] }, style, "counted"),
      ...[nextStep(report) ?? []].flat(),
    ]),
  ];
}

function withoutRepair({ repair: _repair, ...finding }: ReportedFinding): ReportedFinding {
  return finding;
}

const awaitsReview = ({ check, status }: ReportedFinding): boolean =>
  status === "blocking" && (check === "security" || check === "contract");

/** `review` will show its own findings in full, so here they get a line each. */
function remainingLines(report: ModelReport, style: Style, notes: "listed" | "counted"): string[] {
  const brief = style.verbose ? [] : report.findings.filter(awaitsReview);
  const findings = report.findings.filter((finding) => !brief.includes(finding));
  return [
    ...problemsOf(brief).map((each) => briefProblem(each, style)),
    ...modelLines({ ...report, findings }, style, notes),
  ];
}

function nextStep({ name, findings, ok }: ModelReport): string | undefined {
  const waiting = findings.filter(awaitsReview).length;
  if (waiting === 0) return ok ? undefined : "Next: put right what is marked ✗, then run `chatgate check`.";
  const command = `chatgate review ${/[ ()]/.test(name) ? `"${name}"` : name}`;
  return oneLine(
    `Next: ${counted(waiting, "finding")} ${waiting === 1 ? "needs" : "need"} review. Run \`${command}\`.`,
  );
}
