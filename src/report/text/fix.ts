import type { FixReport } from "../../gate/fix/fix.ts";
import type { MadeRepair } from "../../repair/mend.ts";
import { firstDifference } from "../../probe/difference.ts";
import { counted, oneLine } from "../wording.ts";
import { conversationLines } from "./conversation.ts";
import { diffLines, indented, page, styleOf, type Style, type TextOptions } from "./style.ts";
import { quote } from "../../jinja/visible.ts";

const LEAD_IN = 60;
const PROMPT_SHOWN = 300;

export function formatFix(report: FixReport, options: TextOptions): string {
  const style = styleOf(options);
  const { source, output, repairs, left, commands, conversations } = report;
  const names = Object.keys(report.files);
  const made =
    repairs.length > 0
      ? `${counted(repairs.length, "repair")}, proved on ${conversations} conversations`
      : "nothing repaired";
  const verdict = `${oneLine(source)}: ${made}; ${left.length > 0 ? counted(left.length, "fault") : "no fault"} left`;
  return page([
    style.bold((report.ok ? style.green : style.red)(verdict)),
    ...repairs.flatMap((repair) => ["", ...repairLines(repair, style)]),
    ...left.flatMap(({ check, rule, message, why, line }) => [
      "",
      `${style.red("✗")} ${oneLine(message)} ${style.dim(`(${check}/${rule}${line === undefined ? "" : `, line ${line}`})`)}`,
      `  ${style.cyan("Left:")} ${oneLine(why)}`,
    ]),
    "",
    names.length > 0 ? oneLine(`Wrote ${names.join(", ")} to ${output}.`) : "Wrote no file.",
    ...(commands.length > 0
      ? ["The GGUF is as it was. To make a repaired copy, with the Python package gguf:", ...indented(commands)]
      : []),
  ]);
}

function repairLines({ id, summary, rules, diff, changesPrompts, example }: MadeRepair, style: Style): string[] {
  const warning = style.yellow(
    `This changes ordinary prompts${example ? "" : ", as ids"}. To leave it out, add --skip ${id}.`,
  );
  return [
    `${style.green("✓")} ${style.bold(summary)} ${style.dim(`(${id}: ${rules.join(", ")})`)}`,
    ...indented([
      ...(changesPrompts ? [warning] : []),
      ...diffLines(diff, style),
      ...(example ? exampleLines(example, style) : []),
    ]),
  ];
}

function exampleLines({ request, before, after }: NonNullable<MadeRepair["example"]>, style: Style): string[] {
  const [old, current] = [before, after].map((each) => ("text" in each ? each.text : undefined));
  const differs =
    old === undefined || old === current
      ? (current?.length ?? 0) - PROMPT_SHOWN
      : firstDifference(old, current ?? "") - LEAD_IN;
  const from = style.whole ? 0 : Math.max(0, differs);
  const lines = (label: string, shown: typeof before): string[] => {
    if ("error" in shown) return [`${style.cyan(label)} error: ${oneLine(shown.error)}`];
    const prompt = `${from > 0 ? "…" : ""}${shown.text.slice(from)}`.toWellFormed();
    const mask =
      shown.masked
        ?.filter(Boolean)
        .map((text) => quote(text, PROMPT_SHOWN))
        .join(", ") ?? "nothing";
    return [
      `${style.cyan(label)} ${quote(prompt, style.whole ? Infinity : PROMPT_SHOWN + 1)}`,
      ...(old === current ? [`        masks ${mask}`] : []),
    ];
  };
  return [
    ...conversationLines("With", request, undefined, style),
    ...lines("Before:", before),
    ...lines("After: ", after),
  ];
}
