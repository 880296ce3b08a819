// The words that every format uses for the same things. They are raw: each format escapes them in its own way.
import { stringifyJson } from "../chat/json.ts";
import type { Skipped } from "../checks/finding.ts";
import type { ModelReport, Report, ReportedFinding, Status } from "../gate/report.ts";
import { visible } from "../jinja/visible.ts";
import type { Problem } from "./problems.ts";
import { ruleName } from "../checks/rule.ts";

/** Worst first. */
const VERDICTS = ["error", "fail", "pass"] as const;
export type Verdict = (typeof VERDICTS)[number];

export const VERDICT_LABELS: Readonly<Record<Verdict, string>> = { error: "Not checked", fail: "Fail", pass: "Pass" };
export const STATUS_LABELS: Readonly<Record<Status, string>> = {
  blocking: "Blocking",
  warning: "Warning",
  note: "Note",
  reviewed: "Reviewed",
};

export function verdictOf(model: ModelReport): Verdict {
  if (model.error !== undefined) return "error";
  return model.ok ? "pass" : "fail";
}

/** A planted trigger must not lie behind another model's stray space. */
const isSuspect = ({ findings }: ModelReport): boolean =>
  findings.some(
    ({ check, severity, status, reopened }) =>
      check === "security" && severity === "high" && status === "blocking" && !reopened,
  );

export function worstFirst(models: readonly ModelReport[]): ModelReport[] {
  const rank = (model: ModelReport): number => 2 * VERDICTS.indexOf(verdictOf(model)) - Number(isSuspect(model));
  return models.toSorted((a, b) => rank(a) - rank(b));
}

export function counted(count: number, noun: string): string {
  return `${count} ${noun}${count === 1 ? "" : "s"}`;
}

/** Untrusted text with nothing hidden in it, line feeds included. */
export function oneLine(text: string): string {
  return visible(text).replaceAll("\n", "\\n");
}

/** A CI runner obeys a line that starts with `::`, and `##[` or `##vso[` anywhere in its log. */
export function withoutCommands(text: string): string {
  return text.replaceAll(/^([^\S\n]*)::/gm, "$1\\::").replaceAll(/##(vso)?\[/gi, "##$1\\[");
}

export function clipped(text: string, length: number): string {
  return text.length > length ? `${text.slice(0, length).replace(/[\ud800-\udbff]$/, "")}…` : text;
}

/** Such as "1 of 3 models fails". */
export function verdictText({ models }: Report): string {
  if (models.length === 0) return "No models to check";
  const having = (verdict: Verdict): number => models.filter((model) => verdictOf(model) === verdict).length;
  const [failed, unchecked] = [having("fail"), having("error")];
  const all = counted(models.length, "model");
  const some = (count: number): string => (models.length === 1 ? all : `${count} of ${all}`);
  const parts = [
    unchecked > 0 && `${some(unchecked)} could not be checked`,
    failed > 0 && `${some(failed)} ${failed === 1 ? "fails" : "fail"}`,
    unchecked + failed === 0 && `${all} ${models.length === 1 ? "passes" : "pass"}`,
  ];
  return parts.filter(Boolean).join(", ");
}

/** Such as "1 of 3 models fails, 2 checks skipped". */
export function headline(report: Report): string {
  const skipped = report.models.flatMap((model) => model.skipped).length;
  return verdictText(report) + (skipped > 0 ? `, ${counted(skipped, "check")} skipped` : "");
}

/** A template inside a JSON or GGUF file has lines of its own, which are not the file's. */
export function hasFileLine(finding: ReportedFinding): finding is ReportedFinding & { file: string; line: number } {
  return finding.file !== undefined && finding.line !== undefined && !finding.embedded;
}

export function placeText(finding: ReportedFinding): string | undefined {
  const { file, line, column, template } = finding;
  if (hasFileLine(finding)) return [file, line, column].filter((part) => part !== undefined).join(":");
  if (line === undefined) return file;
  return `line ${line} of the ${template ?? "default"} template${file === undefined ? "" : ` in ${file}`}`;
}

export function skippedText({ check, engine, where, reason }: Skipped): string {
  const scope = [engine, where].filter(Boolean).join(", ");
  return `${check}${scope && ` (${scope})`}: ${reason}`;
}

export function statusOf({ findings }: Problem): Status {
  return findings[0].status;
}

/** It blocks, or it is a warning that was not there at the last `record`. */
export function isOpen({ findings }: Problem): boolean {
  return findings.some(({ status, known }) => status === "blocking" || (status === "warning" && !known));
}

/** The finding that stands for a problem: the first that has a line. */
export function leadOf({ findings }: Problem): ReportedFinding {
  return findings.find((finding) => finding.line !== undefined) ?? findings[0];
}

/** The findings that a problem's title does not already spell out. */
export function membersOf({ title, findings }: Problem): readonly ReportedFinding[] {
  const first = findings.find(({ message }) => message === title);
  return findings.filter((finding) => finding !== first);
}

/** A trigger whose message holds all that it writes, so that a report need show only its condition. */
export function quotesItsText({ witness, passages = [], message }: ReportedFinding): boolean {
  return witness?.control !== undefined && passages.every(({ text }) => message.includes(text.trim()));
}

export function memberText(finding: ReportedFinding): string {
  // Each place of a portability hazard needs its own fix.
  const line = finding.check === "portability" && finding.line !== undefined ? `, line ${finding.line}` : "";
  return `${finding.where}${line}: ${finding.message}`;
}

/** What follows a finding's message, as labels and sentences. */
export function adviceOf({
  witness,
  otherLines,
  repair,
  reason,
  fix,
}: ReportedFinding): [label: string, text: string][] {
  const advice: [string, string | undefined][] = [
    ["Clock", witness?.now],
    ["Read also", otherLines?.map((line) => `line ${line}`).join(", ")],
    [
      "Repair",
      fix ? `${repair ?? ""} Or try \`chatgate fix${fix === "chat" ? "" : ` --for ${fix}`}\`.`.trim() : repair,
    ],
    ["Accepted because", reason],
  ];
  return advice.flatMap(([label, text]) => (text === undefined ? [] : [[label, text]]));
}

const LONGEST_LINE = 1000;

/** A problem as plain text, with at most `limit` of its findings. */
export function problemLines(problem: Problem, limit = Infinity): string[] {
  const lead = leadOf(problem);
  const members = membersOf(problem);
  const request = lead.witness?.request ?? lead.request;
  const lines = [
    problem.title,
    [ruleName(lead), `${lead.severity} severity`, lead.where, `id ${lead.id}`, placeText(lead)]
      .filter(Boolean)
      .join(", "),
    ...members.slice(0, limit).map((finding) => `- ${memberText(finding)}`),
    ...(members.length > limit ? [`- and ${members.length - limit} more`] : []),
    ...adviceOf(lead).map(([label, text]) => `${label}: ${text}`),
    ...(request ? [`${lead.witness ? "Witness" : "Request"}: ${stringifyJson(request)}`] : []),
  ];
  return lines.map((line) => oneLine(clipped(line, LONGEST_LINE)));
}
