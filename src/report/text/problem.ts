// One problem, in each of the sizes that a screen may have room for.
import { RECORD_REPAIR, ruleName } from "../../checks/rule.ts";
import type { ReportedFinding, Status } from "../../gate/report.ts";
import { visible } from "../../jinja/visible.ts";
import type { Problem } from "../problems.ts";
import {
  adviceOf,
  counted,
  leadOf,
  membersOf,
  memberText,
  oneLine,
  placeText,
  statusOf,
  quotesItsText,
} from "../wording.ts";
import { conversationLines } from "./conversation.ts";
import { COLUMNS, fitted, widthOf } from "./screen.ts";
import { diffLines, indented, listed, type Style } from "./style.ts";
import { shownPath } from "../../fleet/files.ts";

/** What is left of a row inside a model's and a problem's indentation. */
const ROW = COLUMNS - 4;
const TWO_ROWS = ROW + COLUMNS;
const LONGEST_LINE = 600;
const LEAD_IN = 24;
const MEMBERS_SHOWN = 2;
const PASSAGES_SHOWN = 3;

export function mark(status: Status, style: Style): string {
  const marks = {
    blocking: style.red("✗"),
    warning: style.yellow("!"),
    note: style.dim("·"),
    reviewed: style.green("✓"),
  };
  return marks[status];
}

export function sentence(text: string, { whole }: Style, width = LONGEST_LINE): string {
  return whole ? oneLine(text) : fitted(oneLine(text), width);
}

/** A difference between engines may not say which it was. */
function titleOf(problem: Problem): string {
  const { engine, check } = leadOf(problem);
  const isUntold = check === "parity" && engine !== undefined && !problem.title.includes(engine);
  return isUntold ? `on ${engine}, ${problem.title}` : problem.title;
}

function titleLine(problem: Problem, style: Style, symbol: string | undefined, width: number): string {
  const { check, rule, where, line, causedBy, new: isNew } = leadOf(problem);
  // Two copies of a template can have findings that read the same.
  const copy = check === "security" && where !== "default" ? ` of ${oneLine(where)}` : "";
  const facts = [
    rule,
    line !== undefined && `line ${line}${copy}`,
    causedBy === "server" && "by the server",
    isNew && "new",
  ];
  const about = `(${facts.filter(Boolean).join(", ")})`;
  const title = sentence(titleOf(problem), style, width - about.length - 1);
  return `${symbol ?? mark(statusOf(problem), style)} ${title} ${style.dim(about)}`;
}

/** One row. */
export function briefProblem(problem: Problem, style: Style, symbol?: string): string {
  return titleLine(problem, style, symbol, ROW);
}

/** The title, and the one thing most worth knowing besides. */
export function shortProblem(problem: Problem, style: Style, symbol?: string): string[] {
  const lead = leadOf(problem);
  const changed = lead.diff === undefined ? [] : diffLines(lead.diff, style, "changes");
  const members = memberLines(problem, style).slice(0, 1);
  const advice = lead.check === "security" ? [] : adviceLines(lead, style);
  const detail = [changed, members, advice].find(({ length }) => length > 0) ?? [];
  return [titleLine(problem, style, symbol, TWO_ROWS), ...indented(detail)];
}

export function fullProblem(problem: Problem, style: Style, symbol = mark(statusOf(problem), style)): string[] {
  const lead = leadOf(problem);
  const { witness, request } = lead;
  // A trigger may be anywhere in its witness. A fault's request is only an example.
  const conversation = witness
    ? conversationLines("Witness", witness.request, witness.now, style)
    : request && conversationLines("Request", request, undefined, { ...style, whole: style.verbose });
  return [
    `${symbol} ${style.bold(sentence(titleOf(problem), style, TWO_ROWS))}`,
    ...indented([
      style.dim(sentence(factsOf(problem).join(" · "), style, TWO_ROWS)),
      ...sourceLines(lead, style),
      ...memberLines(problem, style),
      ...(conversation ?? []),
      ...adviceLines(lead, style),
    ]),
    "",
  ];
}

function factsOf(problem: Problem): string[] {
  const lead = leadOf(problem);
  return [
    ruleName(lead),
    lead.for === undefined ? lead.severity : `${lead.severity} for ${lead.for}`,
    ...(lead.causedBy === "server" ? ["caused by the server"] : []),
    `id ${lead.id}`,
    ...(membersOf(problem).length > 0 || lead.where === "default" ? [] : [lead.where]),
    placeText(lead.file === undefined ? lead : { ...lead, file: shownPath(lead.file) }) ?? [],
  ].flat();
}

function adviceLines(lead: ReportedFinding, style: Style): string[] {
  return (
    adviceOf(lead)
      // The conversation has the clock, and the report ends with how to record.
      .filter(([label, text]) => label !== "Clock" && (style.verbose || text !== RECORD_REPAIR))
      .map(([label, text]) => `${style.cyan(`${label}:`)} ${sentence(text, style, TWO_ROWS - label.length - 2)}`)
  );
}

function sourceLines(finding: ReportedFinding, style: Style): string[] {
  const { diff, passages, frame } = finding;
  if (diff !== undefined) return diffLines(diff, style, "changes");
  if (!passages?.length || (!style.whole && quotesItsText(finding)))
    return frame === undefined ? [] : frameLines(frame);
  if (style.whole) {
    return passages.flatMap(({ text, line, condition }) => [
      style.dim(oneLine(`line ${line}${condition === undefined ? "" : `, when ${condition}`}:`)),
      ...visible(text.trim())
        .split("\n")
        .map((row) => `${style.dim("│")} ${row}`.trimEnd()),
    ]);
  }
  const left = passages.length - PASSAGES_SHOWN;
  return [
    ...passages.slice(0, PASSAGES_SHOWN).map(({ text, line }) => sentence(`${line} | ${text.trim()}`, style, ROW)),
    ...(left > 0 ? [style.dim(`and ${counted(left, "more passage")}`)] : []),
  ];
}

/** A frame that wrapped would have its carets under other code, so one that is too wide loses some of its start. */
function frameLines(frame: string): string[] {
  const lines = frame.split("\n");
  const [code = "", carets = ""] = lines;
  const gutter = carets.indexOf("|") + 2;
  const excess = Math.min(widthOf(code) - ROW + 1, carets.indexOf("^") - gutter - LEAD_IN);
  if (widthOf(code) <= ROW || excess <= 1) return lines.map((line) => fitted(line, ROW));
  const dropped = fitted(code.slice(gutter), excess).slice(0, -1);
  return [
    `${code.slice(0, gutter)}…${code.slice(gutter + dropped.length)}`,
    carets.slice(0, gutter) + carets.slice(gutter + widthOf(dropped) - 1),
  ].map((line) => fitted(line, ROW));
}

/** One cause that breaks many cases shows the first of them, and names the rest. */
function memberLines(problem: Problem, style: Style): string[] {
  const members = membersOf(problem);
  const first = members.filter(({ where }) => where === members[0]?.where).slice(0, MEMBERS_SHOWN);
  const shown = style.whole || members.length <= MEMBERS_SHOWN + 1 ? members : first;
  const rest = members.filter((finding) => !shown.includes(finding));
  const others = [...new Set(rest.map(({ where }) => where))].filter((where) => where !== shown[0]?.where);
  const more = others.length > 0 ? `also ${listed(others, 5)}` : `and ${rest.length} more`;
  return [
    ...shown.map((each) => sentence(memberText(each), style, TWO_ROWS)),
    ...(rest.length > 0 ? [sentence(more, style, ROW)] : []),
  ];
}
