// The slower checks, which follow once the typing pauses.
import { differencesIn, unpacked, type Changes, type Findings } from "../../gate/dev/protocol.ts";
import type { BranchEvidence, ReportedFinding, Status } from "../../gate/report.ts";
import { offsetAt } from "../../jinja/position.ts";
import { visible } from "../../jinja/visible.ts";
import { sourceEdits } from "../../probe/source-diff.ts";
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
import { tryButton } from "./prompt.ts";
import { repairsPane } from "./repairs.ts";
import { tabBar, type Tab } from "./tabs.ts";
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
  const repairs = repairsPane(editor);
  let timer: ReturnType<typeof setTimeout> | undefined;
  let shownTab: Tab = "findings";
  /** The tabs that are up to date. Each edit starts a new set. */
  let done = new Set<Tab>();

  const updates: Partial<Record<Tab, (text: string) => Promise<void>>> = {
    async findings(text) {
      const { length } = sourceEdits(original, text);
      show("changes-count", length > 0 && badge("note", counted(length, "edit")));
      const found = unpacked(await call("findings", { text }));
      if (text !== editor.text) return;
      showFindings(found);
      editor.mark("checks", marksOf(found));
    },
    async changes(text) {
      if (text === original)
        return show("changes", markup`<p>The template is as it was when <code>dev</code> started.</p>`);
      const changes = unpacked(await call("changes", { text }));
      if (text === editor.text) showChanges(changes);
    },
    repairs: () => repairs.offer(),
  };
  // Comparing and repairing take seconds, which the next findings would wait for. So they run only while in view.
  const run = coalesced(async () => {
    const [tabs, { text }] = [done, editor];
    for (const tab of ["findings", shownTab] as const) {
      if (tabs !== done || tabs.has(tab)) continue;
      tabs.add(tab);
      await updates[tab]?.(text).catch((error: unknown) => {
        show(`${tab}-count`, badge("error", "failed"));
        showFailure(tab)(error);
      });
    }
    if (tabs === done && tabs.has(shownTab)) setBusy(false);
  }, showFailure("findings"));
  const runAfter = (pause: number): void => {
    setBusy(true);
    clearTimeout(timer);
    timer = setTimeout(run, pause);
  };
  tabBar((tab) => {
    shownTab = tab;
    runAfter(0);
  });
  return () => {
    done = new Set();
    repairs.withdraw();
    runAfter(PAUSE_MS);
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
    const { line, template: label, request } = leadOf(problem);
    const status = statusOf(problem);
    const card = fold(
      [badge(status, STATUS_LABELS[status]), " ", sentence(problem.title)],
      deferred([tryButton(request), problemView(problem, sources, { witnesses })]),
    );
    return markup`<div class="row">${card}${line !== undefined && label === template.label && lineLink(line)}</div>`;
  };
  const problems = problemsOf(findings);
  const notes = problems.filter((problem) => !isOpen(problem));
  const having = (status: Status): number => problems.filter((problem) => statusOf(problem) === status).length;
  const [blocking, warnings] = [having("blocking"), having("warning")];
  const milder = badge(warnings > 0 ? "warning" : "pass", counted(warnings, "warning"));
  show("findings-count", blocking > 0 ? badge("blocking", `${blocking} blocking`) : milder);
  show("findings", [
    notes.length === problems.length && markup`<p>Nothing blocks, and nothing warns.</p>`,
    problems.filter(isOpen).map(row),
    notes.length > 0 && fold(counted(notes.length, "note"), notes.map(row)),
    skipped.length > 0 && fold(`${counted(skipped.length, "check")} skipped`, bullets(skipped.map(skippedText))),
  ]);
  const missed = template.branches.filter(({ reached }) => !reached);
  show("branches-count", missed.length > 0 && badge("note", String(missed.length)));
  show("branches", [
    markup`<p>The cases take ${template.branches.length - missed.length} of ${template.branches.length} branches.${missed.length > 0 && " A ring in the gutter marks each of the others. Save a conversation as a case to test one."}</p>`,
    bullets(missed.map((branch) => [lineLink(branch.line), ": ", sentence(missedText(branch))])),
  ]);
}

function showChanges({ report, differing, evidence, prompts }: Changes): void {
  const explained = differencesIn(report).flatMap((each, index) =>
    prompts[index] ? [[each, prompts[index]] as const] : [],
  );
  const parts = [
    `${differing} of ${counted(report.conversations, "conversation")}`,
    report.facts.length > 0 && counted(report.facts.length, "fact"),
    report.unreached.length > 0 && "code that none of them runs",
  ];
  show("changes", [
    markup`<p class="title">Changed: ${parts.filter(Boolean).join(", ")}</p>`,
    diffView({ ...report, evidence: { ...evidence, prompts: new Map(explained) } }),
  ]);
}
