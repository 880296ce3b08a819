import { ChatgateError } from "../../chat/errors.ts";
import type { ReviewOptions } from "../../gate/review/review.ts";
import { jsonText } from "../../report/json.ts";
import { formatReviewed, reviewSummary } from "../../report/text/review.ts";
import { page } from "../../report/text/style.ts";
import { askAbout } from "../ask.ts";
import { configOption, examples, formatOption, noCacheOption, verboseOption } from "../options.ts";
import { showProgress } from "../progress.ts";
import { print, textOptions } from "../terminal.ts";
import type { Command } from "commander";

export function reviewCommand(program: Command): void {
  program
    .command("review")
    .description("read a model's open security and contract findings, and accept them")
    .argument("<name>", "the model")
    .option("--accept <ids...>", "accept these findings without asking")
    .option("--all", "accept every open finding without asking, except high security ones")
    .option("--reason <text>", "why, kept in the lock; required with --accept or --all")
    .option("--list", "show the open findings, and accept none")
    .addOption(configOption())
    .addOption(formatOption(["text", "json"]))
    .addOption(verboseOption())
    .addOption(noCacheOption())
    .addHelpText("after", examples("review qwen3", 'review qwen3 --accept 3f9a1c --reason "Strips old reasoning"'))
    .action(run);
}

async function run(
  name: string,
  flags: ReviewOptions & { format: string; list?: boolean; verbose?: boolean },
): Promise<void> {
  const { review } = await import("../../gate/review/review.ts");
  const accept = flags.accept?.flatMap((ids) => ids.split(",").filter(Boolean));
  if (flags.list && (accept ?? flags.all))
    throw new ChatgateError("--list accepts nothing; leave out --accept and --all");
  const undecided = !accept && !flags.all && !flags.list;
  const asks = undecided && flags.format === "text" && process.stdin.isTTY && process.stdout.isTTY;
  const decide: ReviewOptions["decide"] = asks
    ? (sheet) => askAbout(sheet, flags.reason, textOptions(flags))
    : undefined;
  const result = await review(name, { ...flags, accept, decide, progress: showProgress });

  if (flags.format === "json") await print(jsonText(result, 2));
  else await print(asks ? page(reviewSummary(result)) : formatReviewed(result, textOptions(flags)));
  if (undecided && !asks && result.open.length > 0) {
    throw new ChatgateError("there is no terminal to ask in; use --accept ID… or --all, with --reason TEXT");
  }
}
