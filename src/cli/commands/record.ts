import type { Command } from "commander";
import type { RecordOptions } from "../../gate/record/record.ts";
import { jsonText } from "../../report/json.ts";
import { formatRecorded } from "../../report/text/changes.ts";
import { configOption, examples, formatOption, noCacheOption, verboseOption } from "../options.ts";
import { showProgress } from "../progress.ts";
import { complain, print, textOptions } from "../terminal.ts";

export function recordCommand(program: Command): void {
  program
    .command("record")
    .description("accept a change: new pins, profile and goldens, but never a new security finding")
    .argument("[names...]", "the models to record; by default all")
    .option("--reason <text>", "why, kept with each changed case (required)")
    .option("--keep-reviews", "carry over each review whose finding the edit left as it was")
    .option("--cover", "add generated cases for the branches that no case reaches")
    .option("--engine <name>", "also accept this server's or command's own ids where they differ from ours")
    .option("--update", "move Hub models to the commit that their revision names today")
    .addOption(configOption())
    .addOption(formatOption(["text", "json"]))
    .addOption(verboseOption())
    .addOption(noCacheOption())
    .addHelpText("after", examples('record qwen3 --reason "Upstream fix for tool calls"'))
    .action(async (models: string[], flags: RecordOptions & { format: string; verbose?: boolean }) => {
      const { record } = await import("../../gate/record/record.ts");
      const result = await record({ ...flags, models, progress: showProgress });
      const failed = result.models.filter(({ outcome }) => outcome === "error");
      process.exitCode = failed.length > 0 ? 2 : Number(!result.ok);
      await print(flags.format === "json" ? jsonText(result, 2) : formatRecorded(result, textOptions(flags)));
      for (const { name, report } of failed) complain(`${name}: ${report.error}`);
    });
}
