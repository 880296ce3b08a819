import { widthOf } from "./screen.ts";
import type { LiveCase, LiveReport } from "../../gate/live-report.ts";
import { visible } from "../../jinja/visible.ts";
import { changedCases, liveHeadline, liveScope, replyText, structureNotes } from "../diff-wording.ts";
import { clipped, oneLine } from "../wording.ts";
import { closing, titled } from "./diff.ts";
import { sentence } from "./problem.ts";
import { indented, page, styleOf, type Style, type TextOptions } from "./style.ts";

const COLUMN = 46;
const LONGEST_REPLY = 400;

export function formatLiveText(report: LiveReport, options: TextOptions = {}): string {
  const style = styleOf(options);
  const { differences, shared } = structureNotes(report);
  const structure = [
    ...differences.map((note) => `${style.red("✗")} ${sentence(note, style)}`),
    ...shared.map((note) => `${style.yellow("!")} on both, ${sentence(note, style)}`),
  ];
  const replies = (style.verbose ? report.cases : changedCases(report)).flatMap((each) => caseLines(each, style));
  return page([
    oneLine(liveScope(report)),
    "",
    ...titled("Structure", structure, style),
    ...titled("Replies, old and new", replies, style),
    ...closing(report, [], liveHeadline(report), style),
  ]);
}

function caseLines({ name, replies, differences }: LiveCase, style: Style): string[] {
  const [left = [], right = []] = [replies.old, replies.new].map((reply) => {
    const shortened = style.verbose
      ? reply
      : {
          ...reply,
          content: clipped(reply.content, LONGEST_REPLY),
          reasoning: clipped(reply.reasoning, LONGEST_REPLY),
        };
    return visible(replyText(shortened)).split("\n").flatMap(wrapped);
  });
  const rows = Array.from({ length: Math.max(left.length, right.length) }, (_, index) => {
    const cell = left[index] ?? "";
    return `${cell}${" ".repeat(Math.max(0, COLUMN - widthOf(cell)))} ${style.dim("│")} ${right[index] ?? ""}`;
  });
  return [`${differences.length > 0 ? style.red("✗") : style.dim("·")} ${oneLine(name)}`, ...indented(rows), ""];
}

function wrapped(line: string): string[] {
  const rows = [""];
  for (const character of line) {
    const longer = `${rows.at(-1)}${character}`;
    if (widthOf(longer) > COLUMN) rows.push(character);
    else rows[rows.length - 1] = longer;
  }
  return rows;
}
