import type { ModelReport, Report } from "../../gate/report.ts";
import { counted, headline, oneLine, verdictOf, verdictText, worstFirst } from "../wording.ts";
import { causeOf, modelLines, openProblems, scopeOf } from "./model.ts";
import { fleetStep, nextLine, scanStep } from "./next-step.ts";
import { sentence } from "./problem.ts";
import { profileLines } from "./profile.ts";
import { COLUMNS, ROWS, rowsOf } from "./screen.ts";
import { indented, listed, page, styleOf, type Style, type TextOptions } from "./style.ts";

/** More models than this, with nothing to act on, share a row. */
const QUIET_MODELS_SHOWN = 3;

/** The verdict and its cause, each model, and the next command. */
export function formatText(report: Report, options: TextOptions = {}): string {
  const style = styleOf(options);
  const models = style.verbose ? report.models : worstFirst(report.models);
  const quiet = models.filter((model) => model.ok && openProblems(model).length === 0);
  const folded = !style.verbose && quiet.length > QUIET_MODELS_SHOWN ? quiet : [];
  const opening = [verdictLine(report, style), ""];
  const closing = [
    ...foldedLine(folded, style),
    "",
    ...(report.command === "scan" ? profileLines(report.models, style) : []),
    ...lastLines(report, style),
  ];
  const listedModels = models.filter((model) => !folded.includes(model));
  const rows = ROWS[report.command] - rowsOf([...opening, ...closing]);
  return page([...opening, ...sharing(listedModels, rows, style), ...closing]);
}

/** Each model gets the little that it needs. The failing ones, or else all, share what is left. */
function sharing(models: readonly ModelReport[], rows: number, style: Style): string[] {
  const block = (model: ModelReport, room: number): string[] => {
    const heading = modelHeading(model, style);
    return [heading, ...indented(modelLines(model, style, room - rowsOf([heading])))];
  };
  const smallest = models.map((model) => ({ model, lines: block(model, 0) }));
  const failing = smallest.filter(({ model }) => !model.ok);
  const growing = failing.length > 0 ? failing : smallest;
  let spare = rows - rowsOf(smallest.flatMap(({ lines }) => lines));
  for (const [index, each] of growing.entries()) {
    const before = rowsOf(each.lines);
    each.lines = block(each.model, before + Math.floor(Math.max(0, spare) / (growing.length - index)));
    spare -= rowsOf(each.lines) - before;
  }
  return smallest.flatMap(({ lines }) => lines);
}

function verdictLine(report: Report, style: Style): string {
  const [worst] = worstFirst(report.models);
  const cause = worst && causeOf(worst);
  if (report.ok) return style.bold(style.green(`✓ ${headline(report)}`));
  const verdict = `✗ ${verdictText(report)}`;
  const about = report.models.length > 1 ? `. In ${worst?.name}, ${cause}` : `: ${cause}`;
  const width = (report.models.length > 1 ? 2 : 1) * COLUMNS - verdict.length;
  return style.bold(style.red(verdict) + (cause === undefined ? "" : sentence(about, style, width)));
}

function modelHeading(model: ModelReport, style: Style): string {
  const symbol = { pass: style.green("✓"), fail: style.red("✗"), error: style.red("?") }[verdictOf(model)];
  return `${symbol} ${style.bold(oneLine(model.name))}  ${style.dim(scopeOf(model))}`.trimEnd();
}

function foldedLine(models: readonly ModelReport[], style: Style): string[] {
  if (models.length === 0) return [];
  const skipped = models.flatMap((model) => model.skipped).length;
  const names = listed(
    models.map(({ name }) => name),
    6,
  );
  const text = `${models.length} with nothing to act on${skipped > 0 ? ` (${counted(skipped, "check")} skipped)` : ""}: ${names}`;
  return [`${style.green("✓")} ${sentence(text, style, COLUMNS - 2)}`];
}

function lastLines({ command, models }: Report, style: Style): string[] {
  const [worst] = worstFirst(models);
  const step = worst && (command === "scan" ? scanStep(worst, style) : fleetStep(worst));
  const hasMore = !style.verbose && (command === "scan" || models.some(({ findings }) => findings.length > 0));
  if (step === undefined)
    return hasMore ? [nextLine("nothing blocks. To read the rest, run `chatgate check --verbose`.", style)] : [];
  return [...(hasMore ? [style.dim("--verbose shows everything in full.")] : []), nextLine(step, style)];
}
