// The slower checks, which follow once the typing pauses.
import { differencesIn, type Changes, type Findings } from "../../gate/dev/protocol.ts";
import type { BranchEvidence, ReportedFinding, Status } from "../../gate/report.ts";
import { offsetAt } from "../../jinja/position.ts";
import { visible } from "../../jinja/visible.ts";
import { missedText } from "../html/branches.ts";
import { diffView } from "../html/diff.ts";
import { deferred, markup, type Content } from "../html/markup.ts";
import { badge, bullets, fold, sentence } from "../html/parts.ts";
import { problemView } from "../html/problem.ts";
import { SourceView } from "../html/source.ts";
import { problemsOf, type Problem } from "../problems.ts";
import { counted, isOpen, leadOf, skippedText, STATUS_LABELS, statusOf } from "../wording.ts";
import { call, coalesced } from "./calls.ts";
import { element, show, showFailure } from "./dom.ts";
import type { Editor } from "./editor.ts";
import { repairsPane } from "./repairs.ts";
import type { Diagnostic } from "@codemirror/lint";

const PAUSE_MS = 300;
const SEVERITIES: Readonly<Record<Status, Diagnostic["severity"]>> = {
  blocking: "error",
  warning: "warning",
  note: "info",
  reviewed: "info",
};

/** Gives the function to call after an edit. */
export function resultsPane(editor: Editor, original: string): () => void {
  const setBusy = (isBusy: boolean): void => element("results").setAttribute("aria-busy", String(isBusy));
  let timer: ReturnType<typeof setTimeout> | undefined;

  const offerRepairs = repairsPane(editor);
  const run = coalesced(
    async () => {
      const { text } = editor;
      const isCurrent = (): boolean => text === editor.text;
      const found = await call("findings", { text });
      if (!isCurrent()) return;
      showFindings(found);
      editor.mark("checks", marksOf(found));
      if (text === original) showUnchanged();
      else await call("changes", { text }).then((changes) => isCurrent() && showChanges(changes), showUncompared);
      if (isCurrent()) await offerRepairs();
      if (isCurrent()) setBusy(false);
    },
    (error) => {
      show("findings-count", "not checked");
      showFailure("findings")(error);
      setBusy(false);
    },
  );
  return () => {
    setBusy(true);
    clearTimeout(timer);
    timer = setTimeout(run, PAUSE_MS);
  };
}

function marksOf({ findings, template: { label, source, branches } }: Findings): Diagnostic[] {
  const rangeOf = ({ line = 1, column = 1, endLine = line, endColumn = column }: ReportedFinding) => ({
    from: offsetAt(source, { line, column }),
    to: offsetAt(source, { line: endLine, column: endColumn }),
  });
  const found = findings
    .filter(({ template, line }) => template === label && line !== undefined)
    .map((each) => ({
      ...rangeOf(each),
      severity: SEVERITIES[each.status],
      source: `${each.check}/${each.rule}`,
      message: visible(each.message),
    }));
  const lines = source.split("\n");
  const missed = (branch: BranchEvidence): Diagnostic => {
    const [start, code = ""] = [offsetAt(source, { line: branch.line, column: 1 }), lines[branch.line - 1]];
    const test = code.includes(branch.test) ? branch.test : code.trim();
    const from = start + code.indexOf(test);
    return { from, to: from + test.length, severity: "hint", message: visible(`Untested: ${missedText(branch)}`) };
  };
  return [...found, ...branches.filter(({ reached }) => !reached).map(missed)];
}

const lineLink = (line: number): Content => markup`<button class="link" data-edit="${line}">Line ${line}</button>`;

function showFindings({ findings, skipped, template, witnesses = {} }: Findings): void {
  const sources = [new SourceView(template)];
  const row = (problem: Problem): Content => {
    const { line, template: label } = leadOf(problem);
    const status = statusOf(problem);
    const card = fold(
      [badge(status, STATUS_LABELS[status]), " ", sentence(problem.title)],
      deferred(problemView(problem, sources, { witnesses })),
    );
    return markup`<div class="row">${card}${line !== undefined && label === template.label && lineLink(line)}</div>`;
  };
  const problems = problemsOf(findings);
  const notes = problems.filter((problem) => !isOpen(problem));
  const having = (status: Status): number => problems.filter((problem) => statusOf(problem) === status).length;
  show("findings-count", `${having("blocking")} blocking, ${counted(having("warning"), "warning")}`);
  show("findings", [
    problems.filter(isOpen).map(row),
    notes.length > 0 && fold(counted(notes.length, "note"), notes.map(row)),
    skipped.length > 0 && fold(`${counted(skipped.length, "check")} skipped`, bullets(skipped.map(skippedText))),
  ]);
  const missed = template.branches.filter(({ reached }) => !reached);
  show("branches-count", `${missed.length} of ${template.branches.length}`);
  show("branches", bullets(missed.map((branch) => [lineLink(branch.line), ": ", sentence(missedText(branch))])));
}

function showUnchanged(): void {
  show("changes-count", "no edit yet");
  show("changes", undefined);
}

function showUncompared(error: unknown): void {
  show("changes-count", "not compared");
  showFailure("changes")(error);
}

function showChanges({ report, evidence, prompts }: Changes): void {
  const differences = differencesIn(report);
  const explained = differences.flatMap((each, index) => (prompts[index] ? [[each, prompts[index]] as const] : []));
  const parts = [
    `${differences.length} of ${counted(report.conversations, "conversation")}`,
    report.facts.length > 0 && counted(report.facts.length, "fact"),
    report.unreached.length > 0 && "code that none of them runs",
  ];
  show("changes-count", parts.filter(Boolean).join(", "));
  show("changes", diffView({ ...report, evidence: { ...evidence, prompts: new Map(explained) } }));
}
