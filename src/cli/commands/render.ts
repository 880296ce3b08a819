import type { Rendering, RenderRequestsOptions } from "../../gate/render.ts";
import { visible } from "../../jinja/visible.ts";
import { jsonText } from "../../report/json.ts";
import { formatExplained } from "../../report/text/explain.ts";
import { counted, oneLine } from "../../report/wording.ts";
import {
  configOption,
  examples,
  formatOption,
  parseCount,
  parseTime,
  pathOption,
  serverOption,
  SOURCE_HELP,
  transformersOption,
} from "../options.ts";
import { showProgress } from "../progress.ts";
import { complain, print, textOptions } from "../terminal.ts";
import type { Command } from "commander";

/** Of the requests that lose fields, and of the fields of each. */
const MOST_NAMED = 50;

export function renderCommand(program: Command): void {
  program
    .command("render")
    .description("print the exact prompt for each request")
    .argument("<source>", `a model of the fleet, or ${SOURCE_HELP}`)
    .argument("<requests>", "a JSON, JSON Lines, YAML, gzip, Parquet or Arrow file, a folder, or - for standard input")
    .option("--ids", "print the token ids")
    .option("--explain", "show each token, and the template line or message that wrote it")
    .option("--mask", "show each token, and whether a trainer learns from it")
    .option("--row <number>", "render only this row, as `audit` numbers them", parseCount)
    .option("--now <time>", "the clock that the template reads, such as 2026-03-05T14:07:09", parseTime)
    .option("--template <file>", "render with this template instead of the model's own")
    .option("--tokenizer <folder>", "a model folder that supplies the ids")
    .addOption(pathOption())
    .addOption(serverOption())
    .addOption(transformersOption())
    .addOption(configOption())
    .addOption(formatOption(["text", "json"]))
    .addHelpText(
      "after",
      examples("render models/qwen3 request.json --explain", "render qwen3 log.jsonl --ids --format json"),
    )
    .action(run);
}

async function run(source: string, requests: string, flags: RenderRequestsOptions & { format: string }): Promise<void> {
  const { render } = await import("../../gate/render.ts");
  const { releaseRemark } = await import("../../gate/releases.ts");
  const renderings = render(source, requests, { ...flags, remark: complain, progress: showProgress });
  let [lossy, withMedia, differing] = [0, 0, 0];
  const asJson = flags.format === "json";
  for await (const [rendering, alone] of withLookahead(renderings, asJson ? 0 : 1)) {
    if ("error" in rendering) reportFailure(rendering);
    else if (rendering.lost && ++lossy <= MOST_NAMED) complain(`${rendering.place}: ${lossOf(rendering.lost)}`);
    if ("text" in rendering && rendering.differsInNewer && ++differing === 1)
      complain(releaseRemark(`gives another prompt for ${rendering.place}`));
    if ("text" in rendering && rendering.unexpandedMedia && ++withMedia <= MOST_NAMED) {
      const { place, ids, pieces, unexpandedMedia } = rendering;
      complain(
        `${place}: ${counted((ids ?? pieces ?? []).length, "id")}, with the placeholders of ${counted(unexpandedMedia, "media part")} not expanded; the model's processor makes many more`,
      );
    }
    if (!(await print(asJson ? jsonLine(rendering) : textOf(rendering, alone)))) break;
  }
  if (withMedia > MOST_NAMED)
    complain(`${withMedia - MOST_NAMED} more of the requests have media placeholders that are not expanded`);
  if (lossy > MOST_NAMED) complain(`${lossy - MOST_NAMED} more of the requests lose a field`);
}

function lossOf(fields: readonly string[]): string {
  const more = fields.length > MOST_NAMED ? ` and ${fields.length - MOST_NAMED} more` : "";
  return `${fields.slice(0, MOST_NAMED).join(", ")}${more} never ${fields.length === 1 ? "reaches" : "reach"} the prompt`;
}

function reportFailure({ place, error, line, frame, unreadable }: Extract<Rendering, { error: string }>): void {
  process.exitCode = Math.max(Number(process.exitCode ?? 0), unreadable ? 2 : 1);
  complain(unreadable ? error : `${place}: ${error}${frame === undefined ? "" : ` (template line ${line})\n${frame}`}`);
}

function jsonLine(rendering: Rendering): string {
  if ("error" in rendering) return jsonText({ error: rendering.error });
  const { text, ids, pieces } = rendering;
  const mask = pieces?.[0]?.trained === undefined ? undefined : pieces.map(({ trained }) => Number(trained));
  return jsonText({ text, ids, mask, pieces });
}

/** A single prompt that is piped is printed byte for byte. A terminal would obey its escape sequences. */
function textOf(rendering: Rendering, alone: boolean): string {
  if ("error" in rendering) return "";
  const { place, text, ids, pieces } = rendering;
  const heading = alone ? "" : `==> ${oneLine(place)} <==\n`;
  if (pieces) return heading + formatExplained(pieces, textOptions());
  if (ids) return `[${ids.join(", ")}]\n`;
  const { isTTY } = process.stdout;
  return heading + (isTTY ? visible(text) : text) + (alone && !isTTY ? "" : "\n");
}

/** Each item, and whether it is the only one, which is known only if the first is held back. */
async function* withLookahead<Item>(items: AsyncIterable<Item>, hold: 0 | 1): AsyncGenerator<[Item, boolean]> {
  const held: Item[] = [];
  let count = 0;
  for await (const item of items) {
    held.push(item);
    if (++count > hold) for (const ready of held.splice(0)) yield [ready, false];
  }
  for (const only of held) yield [only, true];
}
