import type { Command } from "commander";
import type { FlagsOptions } from "../../gate/flags/flags.ts";
import { jsonText } from "../../report/json.ts";
import { examples, formatOption, serverOption, SOURCE_HELP } from "../options.ts";
import { showProgress } from "../progress.ts";
import { print, textOptions } from "../terminal.ts";

export function flagsCommand(program: Command): void {
  program
    .command("flags")
    .description("print the launch flags that fit a model on a server: parsers, template and stop tokens")
    .argument("<source>", SOURCE_HELP)
    .addOption(serverOption())
    .option("--template <file>", "serve this template instead of the model's own")
    .option("--tokenizer <folder>", "a model folder that supplies the ids")
    .addOption(formatOption(["text", "json"]))
    .addHelpText("after", examples("flags models/qwen3 --as vllm", "flags qwen3.gguf --as llama-server --format json"))
    .action(async (source: string, options: FlagsOptions & { format: string }) => {
      const { flags } = await import("../../gate/flags/flags.ts");
      const { formatFlags } = await import("../../report/text/flags.ts");
      const result = await flags(source, { ...options, progress: showProgress });
      if (!result.ok) process.exitCode = 1;
      await print(options.format === "json" ? jsonText(result, 2) : formatFlags(result, textOptions()));
    });
}
