import { stringifyJson } from "../chat/json.ts";
import type { DifferenceGroup, DiffReport } from "../gate/diff-report.ts";
import { STATUSES, type ModelReport, type Report } from "../gate/report.ts";
import type { LiveReport } from "../gate/live-report.ts";
import { commandOf, titleOf, type AnyReport } from "./any-report.ts";
import {
  changedCases,
  DIFF_SECTIONS,
  diffScope,
  liveScope,
  replyText,
  structureNotes,
  unreachedText,
} from "./diff-wording.ts";
import { cellCode, code, codeBlock, document, folded, list, prose } from "./markdown-text.ts";
import { problemsOf, type Problem } from "./problems.ts";
import {
  adviceOf,
  counted,
  isOpen,
  leadOf,
  membersOf,
  placeText,
  skippedText,
  STATUS_LABELS,
  statusOf,
  VERDICT_LABELS,
  verdictOf,
  worstFirst,
  type Verdict,
} from "./wording.ts";
import { ruleName } from "../checks/rule.ts";

const MARKS: Readonly<Record<Verdict, string>> = { error: "⛔", fail: "❌", pass: "✅" };
const FINDINGS_SHOWN = 5;
const ITEMS_SHOWN = 30;

/** For a pull-request comment or a step summary. */
export function formatMarkdown(report: AnyReport): string {
  if (report.command === "live") return liveMarkdown(report);
  return report.command === "diff" ? diffMarkdown(report) : fleetMarkdown(report);
}

function heading(report: AnyReport, verdict: Verdict = report.ok ? "pass" : "fail"): string {
  return `## ${MARKS[verdict]} ${commandOf(report)}: ${titleOf(report)}`;
}

function fleetMarkdown(report: Report): string {
  const models = worstFirst(report.models);
  const title = heading(report, models[0] && verdictOf(models[0]));
  const sections = models.flatMap((model) =>
    headed(`### ${code(model.name)}`, modelEntries(model, report.command === "scan")),
  );
  return document(models.length === 0 ? [title] : [title, verdictTable(models)], sections);
}

/** The heading joins the first entry, so that the two are cut together. */
function headed(title: string, [first, ...rest]: readonly string[]): string[] {
  return first === undefined ? [] : [`${title}\n\n${first}`, ...rest];
}

function verdictTable(models: readonly ModelReport[]): string {
  const header = ["Model", "Verdict", ...STATUSES.map((status) => STATUS_LABELS[status]), "Skipped"];
  const rows = models.map((model) => {
    const verdict = verdictOf(model);
    const statuses = problemsOf(model.findings).map(statusOf);
    return [
      cellCode(model.name),
      `${MARKS[verdict]} ${VERDICT_LABELS[verdict]}`,
      ...STATUSES.map((status) => statuses.filter((found) => found === status).length || ""),
      [...new Set(model.skipped.map((skip) => skip.check))].join(", "),
    ];
  });
  const alignment = ["---", "---", ...STATUSES.map(() => "--:"), "---"];
  return [header, alignment, ...rows].map((cells) => `| ${cells.join(" | ")} |`).join("\n");
}

function modelEntries(model: ModelReport, withProfile: boolean): string[] {
  const problems = problemsOf(model.findings);
  const quiet = problems.filter((problem) => !isOpen(problem));
  const asides = [
    ...model.skipped.map((skip) => `**Skipped** ${prose(skippedText(skip))}`),
    ...model.remarks.map((remark) => `**Remark:** ${prose(remark)}`),
  ];
  const profile = Object.entries(withProfile ? model.profile : {}).map(([key, fact]) => `${code(key)}: ${prose(fact)}`);
  return [
    ...(model.error === undefined ? [] : [`**Could not be checked:** ${prose(model.error)}`]),
    ...problems.filter(isOpen).map(problemEntry),
    ...list(asides, ITEMS_SHOWN),
    ...folded(`${quiet.length} known, noted or reviewed`, list(quiet.map(quietEntry), ITEMS_SHOWN)),
    ...folded("Profile", list(profile)),
  ];
}

function titleLine(problem: Problem): string {
  return `**${STATUS_LABELS[statusOf(problem)]}:** ${prose(problem.title)}`;
}

function quietEntry(problem: Problem): string {
  const lead = leadOf(problem);
  const reason = lead.reason === undefined ? "" : ` Accepted because: ${prose(lead.reason)}`;
  return `${titleLine(problem)} (${code(ruleName(lead))})${reason}`;
}

function problemEntry(problem: Problem): string {
  const lead = leadOf(problem);
  const place = placeText(lead);
  const facts = [code(ruleName(lead)), lead.severity, code(lead.where), `id ${code(lead.id)}`, place && code(place)];
  const members = membersOf(problem).map((each) => `${code(each.where)}: ${prose(each.message)}`);
  const request = lead.witness?.request ?? lead.request;
  return [
    `${titleLine(problem)}\\\n${facts.filter(Boolean).join(" · ")}`,
    ...(lead.frame === undefined ? [] : [codeBlock(lead.frame)]),
    ...list(members, FINDINGS_SHOWN),
    ...adviceOf(lead).map(([label, text]) => `_${label}:_ ${prose(text)}`),
    ...folded("Diff", lead.diff === undefined ? [] : [codeBlock(lead.diff, "diff")]),
    ...folded(lead.witness ? "Witness" : "Request", request ? [codeBlock(stringifyJson(request, 2), "json")] : []),
  ].join("\n\n");
}

function diffMarkdown(report: DiffReport): string {
  const { sources, templates, files, facts } = report;
  const opening = [
    heading(report),
    `From ${code(sources.old)} to ${code(sources.new)}. ${diffScope(report)}`,
    ...skippedList(report.skipped),
    ...list(report.remarks.map((remark) => `**Remark:** ${prose(remark)}`)),
  ];
  const changedFacts = facts.map((fact) => `${code(fact.name)}: ${code(fact.old)} → ${code(fact.new)}`);
  return document(opening, [
    ...headed(`### ${DIFF_SECTIONS.source}`, [
      ...templates.map(({ label, diff }) => `Template ${code(label)}:\n\n${codeBlock(diff, "diff")}`),
      ...list(files.map(({ name, change }) => `${code(name)} ${change}`)),
    ]),
    ...headed(`### ${DIFF_SECTIONS.text}`, report.text.map(groupEntry)),
    ...headed(`### ${DIFF_SECTIONS.ids}`, report.ids.map(groupEntry)),
    ...headed(`### ${DIFF_SECTIONS.masks}`, (report.masks ?? []).map(groupEntry)),
    ...headed(`### ${DIFF_SECTIONS.facts}`, list(changedFacts)),
    ...headed(`### ${DIFF_SECTIONS.security}`, problemsOf(report.security).map(problemEntry)),
    ...headed(`### ${DIFF_SECTIONS.unreached}`, list(report.unreached.map((edit) => prose(unreachedText(edit))))),
  ]);
}

function groupEntry({ cause, differences }: DifferenceGroup): string {
  const [first] = differences;
  const clock = first?.now === undefined ? [] : [`_Clock:_ ${code(first.now)}`];
  return [
    `**${counted(differences.length, "conversation")}:** ${prose(cause)}`,
    ...list(
      differences.map(({ name, message }) => `${code(name)}: ${prose(message)}`),
      FINDINGS_SHOWN,
    ),
    ...folded("First request", first ? [...clock, codeBlock(stringifyJson(first.request, 2), "json")] : []),
  ].join("\n\n");
}

function skippedList(reasons: readonly string[]): string[] {
  return list(
    reasons.map((reason) => `**Skipped:** ${prose(reason)}`),
    ITEMS_SHOWN,
  );
}

function liveMarkdown(report: LiveReport): string {
  const { differences, shared } = structureNotes(report);
  const title = heading(report);
  const notes = [
    ...differences.map((note) => `**Differs:** ${prose(note)}`),
    ...shared.map((note) => `**On both:** ${prose(note)}`),
  ];
  const replies = changedCases(report).map(({ name, replies: { old: before, new: after } }) =>
    [`${code(name)}, old and new:`, codeBlock(replyText(before)), codeBlock(replyText(after))].join("\n\n"),
  );
  return document(
    [title, prose(liveScope(report)), ...skippedList(report.skipped)],
    [...headed("### Structure", list(notes, ITEMS_SHOWN)), ...headed("### Replies", replies)],
  );
}
