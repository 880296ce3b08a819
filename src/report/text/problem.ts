import { stringifyJson } from "../../chat/json.ts";
import type { Status } from "../../gate/report.ts";
import type { Problem } from "../problems.ts";
import { adviceOf, clipped, leadOf, membersOf, memberText, oneLine, placeText, statusOf } from "../wording.ts";
import { ruleName } from "../../checks/rule.ts";
import { diffLines, indented, listed, type Style } from "./style.ts";

const LONGEST_LINE = 600;
const LONGEST_REQUEST = 240;
const MEMBERS_SHOWN = 3;

function mark(status: Status, style: Style): string {
  const marks = {
    blocking: style.red("✗"),
    warning: style.yellow("!"),
    note: style.dim("·"),
    reviewed: style.green("✓"),
  };
  return marks[status];
}

export function sentence(text: string, { verbose }: Style, length = LONGEST_LINE): string {
  return oneLine(verbose ? text : clipped(text, length));
}

export function briefProblem(problem: Problem, style: Style): string {
  const lead = leadOf(problem);
  const about = [ruleName(lead), lead.line === undefined ? [] : `line ${lead.line}`].flat().join(", ");
  return `${mark(statusOf(problem), style)} ${oneLine(clipped(problem.title, 200))} ${style.dim(`(${about})`)}`;
}

export function fullProblem(problem: Problem, style: Style, symbol = mark(statusOf(problem), style)): string[] {
  const lead = leadOf(problem);
  const where = membersOf(problem).length > 0 || lead.where === "default" ? [] : [lead.where];
  const about = [ruleName(lead), lead.severity, `id ${lead.id}`, ...where, placeText(lead) ?? []].flat();
  const request = lead.witness?.request ?? lead.request;
  return [
    `${symbol} ${style.bold(sentence(problem.title, style))}`,
    ...indented([
      style.dim(oneLine(about.join(" · "))),
      ...(lead.diff === undefined ? (lead.frame?.split("\n") ?? []) : diffLines(lead.diff, style)),
      ...memberLines(problem, style),
      ...adviceOf(lead).map(([label, text]) => `${style.cyan(`${label}:`)} ${sentence(text, style)}`),
      // A witness is never shortened, because it is there to be replayed.
      ...(lead.witness ? [`${style.cyan("Witness:")} ${oneLine(stringifyJson(request))}`] : []),
      ...(request && !lead.witness
        ? [`${style.cyan("Request:")} ${sentence(stringifyJson(request), style, LONGEST_REQUEST)}`]
        : []),
    ]),
    "",
  ];
}

/** One cause that breaks many cases shows the first of them, and names the rest. */
function memberLines(problem: Problem, style: Style): string[] {
  const members = membersOf(problem);
  const first = members.filter(({ where }) => where === members[0]?.where).slice(0, MEMBERS_SHOWN);
  const shown = style.verbose || members.length <= MEMBERS_SHOWN ? members : first;
  const rest = members.filter((finding) => !shown.includes(finding));
  const others = [...new Set(rest.map(({ where }) => where))].filter((where) => where !== shown[0]?.where);
  const more = others.length > 0 ? `also ${listed(others, 6)}` : `and ${rest.length} more; --verbose shows them`;
  return [...shown.map((each) => sentence(memberText(each), style)), ...(rest.length > 0 ? [oneLine(more)] : [])];
}
