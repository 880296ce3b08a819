// What `add` and `record` did, and what is left to do.
import type { AddResult } from "../../gate/add.ts";
import type { RecordedModel, RecordResult } from "../../gate/record/record.ts";
import type { ModelReport, ReportedFinding } from "../../gate/report.ts";
import { problemsOf, type Problem } from "../problems.ts";
import { counted, leadOf, oneLine, worstFirst } from "../wording.ts";
import { problemRows } from "./layout.ts";
import { modelLines, scopeOf } from "./model.ts";
import { fleetStep, nextLine } from "./next-step.ts";
import { briefProblem, sentence } from "./problem.ts";
import { COLUMNS, ROWS, rowsOf } from "./screen.ts";
import { indented, listed, page, styleOf, type Style, type TextOptions } from "./style.ts";
import { shownPath } from "../../fleet/files.ts";

/** `review` is about to show the security findings whole. */
const deservesDetail = (problem: Problem): boolean => {
  const { check, severity } = leadOf(problem);
  return check !== "security" || severity === "high";
};

export function formatAdded({ config, folder, vendored, workflow, report }: AddResult, options: TextOptions): string {
  const style = styleOf(options);
  const copies = Object.entries(report.pins);
  const pins = copies.filter(([, pin], index) => copies.findIndex(([, other]) => other === pin) === index);
  const facts = [
    ...pins.map(([label, pin]) => {
      const { length } = copies.filter(([, other]) => other === pin);
      return `pinned the ${label} template: ${pin.slice(0, 12)}${length > 1 ? `, in ${length} copies` : ""}`;
    }),
    `recorded ${shownPath(folder)}/: ${scopeOf(report)}`,
    ...(vendored === undefined ? [] : [`copied the model's files to ${shownPath(vendored)}`]),
    ...(workflow === undefined
      ? []
      : [`wrote ${shownPath(workflow)}; it needs chatgate in package.json, as a git URL or a tarball`]),
  ];
  const opening = [
    `${style.green("✓")} ${style.bold(oneLine(`Added ${report.name} to ${shownPath(config)}`))}${standingOf(report)}`,
    ...indented(facts.map(oneLine)),
    "",
  ];
  const closing = ["", nextLine(fleetStep(report) ?? "run `chatgate check`, and commit the new files.", style)];
  const rows = ROWS.add - rowsOf([...opening, ...closing]);
  return page([...opening, ...indented(modelLines(report, style, rows, deservesDetail)), ...closing]);
}

function standingOf({ findings }: ModelReport): string {
  const blockers = problemsOf(findings.filter(({ status }) => status === "blocking")).map(leadOf);
  if (blockers.length === 0) return ". It passes.";
  const count = (test: (finding: ReportedFinding) => boolean): number => blockers.filter(test).length;
  const toJudge = count(({ check }) => check === "security");
  const parts = [
    ...(blockers.length > toJudge ? [counted(blockers.length - toJudge, "fault")] : []),
    ...(toJudge > 0 ? [`${counted(toJudge, "security finding")} to review`] : []),
  ];
  return `. It does not pass yet: ${parts.join(", and ")}.`;
}

export function formatRecorded({ models }: RecordResult, options: TextOptions): string {
  const style = styleOf(options);
  const [worst] = worstFirst(models.map(({ report }) => report));
  const isWritten = models.some(({ outcome }) => outcome === "recorded");
  const step =
    (worst && recordStep(worst, models)) ??
    `run \`chatgate check\`${isWritten ? ", and commit the changed files" : ""}.`;
  const closing = ["", nextLine(step, style)];
  const busy = models.filter(({ outcome, report }) => outcome !== "unchanged" || !report.ok);
  const rows = Math.floor((ROWS.record - rowsOf(closing) - (models.length - busy.length)) / busy.length);
  return page([
    ...models.flatMap((model) =>
      busy.includes(model) || style.verbose ? recordedLines(model, style, rows) : headingOf(model, style),
    ),
    ...closing,
  ]);
}

function recordStep(worst: ModelReport, models: readonly RecordedModel[]): string | undefined {
  const isFailed = models.some(({ outcome }) => outcome === "error" || outcome === "refused");
  return isFailed ? "put right what is marked ✗, then run `chatgate record --reason TEXT` again." : fleetStep(worst);
}

function headingOf({ name, outcome, report }: RecordedModel, style: Style): string {
  const title = style.bold(oneLine(name));
  if (outcome === "error" || outcome === "refused") return `${style.red("✗")} ${title}: nothing was recorded`;
  return `${style.green("✓")} ${title}: ${outcome === "recorded" ? "recorded" : "nothing to record"}  ${style.dim(scopeOf(report))}`;
}

/** The lists of cases already tell of these. */
const LISTED_RULES = new Set(["golden-missing", "golden-orphaned"]);
const CASE_LABELS = { added: "new", changed: "changed", removed: "removed", accepted: "with the engine's own answer" };

function recordedLines(model: RecordedModel, style: Style, rows: number): string[] {
  const { outcome, changes, kept, cases, report } = model;
  const heading = headingOf(model, style);
  if (outcome === "error" || outcome === "refused") {
    const findings = report.findings.filter((each) => each.status === "blocking" && each.check !== "security");
    return [heading, ...indented(modelLines({ ...report, findings }, style, rows - 1))];
  }
  const lists = (["added", "changed", "removed", "accepted"] as const)
    .filter((key) => cases[key].length > 0)
    .map(
      (key) =>
        `${counted(cases[key].length, "case")} ${CASE_LABELS[key]}: ${listed(cases[key], style.whole ? Infinity : 6)}`,
    )
    .map((text) => sentence(text, style, COLUMNS - 2));
  const fixed = [...lists, ...keptLines(kept, style)];
  const room = rows - rowsOf([heading, ...indented(fixed)]);
  const remaining = modelLines({ ...report, skipped: [], remarks: [] }, style, Math.floor(room / 2), deservesDetail);
  const accepted = changes.filter(({ rule }) => !LISTED_RULES.has(rule)).map(({ repair: _repair, ...rest }) => rest);
  const layout = { rows: room - rowsOf(indented(remaining)), deservesDetail: () => true, symbol: style.green("+") };
  return [heading, ...indented([...problemRows(problemsOf(accepted), style, layout), ...fixed, ...remaining])];
}

/** Each is named, whatever the room: nobody is asked about them again. */
function keptLines(kept: readonly ReportedFinding[], style: Style): string[] {
  if (kept.length === 0) return [];
  const lines = kept.map((finding) =>
    briefProblem({ title: `${finding.id} ${finding.message}`, findings: [finding] }, style),
  );
  return [`${counted(kept.length, "review")} kept, since the edit left each finding as it was:`, ...lines];
}
