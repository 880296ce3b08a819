import type { Command } from "commander";
import type { FixOptions } from "../../gate/fix/fix.ts";
import { jsonText } from "../../report/json.ts";
import {
  configOption,
  examples,
  formatOption,
  purposeOption,
  serverOption,
  SOURCE_HELP,
  transformersOption,
  verboseOption,
} from "../options.ts";
import { showProgress } from "../progress.ts";
import { print, textOptions } from "../terminal.ts";

const collected = (value: string, earlier: string[] = []): string[] => [...earlier, value];

interface Flags extends FixOptions {
  readonly engine?: FixOptions["engines"];
  readonly format: string;
  readonly verbose?: boolean;
}

export function fixCommand(program: Command): void {
  const purposes = purposeOption();
  purposes.description = "what to repair for: chat (always), agent, training or portable; may be repeated";
  program
    .command("fix")
    .description("write repaired files, and prove that nothing else moved")
    .argument("<source>", SOURCE_HELP)
    .requiredOption("--output <folder>", "where to write the files that change; never the source")
    .addOption(purposes)
    .addOption(serverOption())
    .option("--requests <file>", "your own conversations, added to the proof; may be repeated", collected)
    .option("--skip <rule>", "leave out a repair, or those of a rule; may be repeated", collected)
    .option(
      "--engine <name>",
      "with --for portable, an engine to port to (default: the config's, or all); may be repeated",
      collected,
    )
    .addOption(configOption())
    .addOption(transformersOption())
    .addOption(formatOption(["text", "json"]))
    .addOption(verboseOption())
    .addHelpText(
      "after",
      examples("fix models/qwen3 --for agent --output fixed", "fix chat.jinja --for training --output fixed"),
    )
    .action(async (source: string, { engine, format, verbose, ...options }: Flags) => {
      const { fix } = await import("../../gate/fix/fix.ts");
      const { formatFix } = await import("../../report/text/fix.ts");
      const report = await fix(source, { ...options, engines: engine, progress: showProgress });
      if (!report.ok) process.exitCode = 1;
      await print(format === "json" ? jsonText(report, 2) : formatFix(report, { ...textOptions(), verbose }));
    });
}
