import type { AddOptions } from "../../gate/add.ts";
import { jsonText } from "../../report/json.ts";
import { formatAdded } from "../../report/text/changes.ts";
import {
  configOption,
  examples,
  formatOption,
  noCacheOption,
  purposeOption,
  serverOption,
  SOURCE_HELP,
  transformersOption,
  verboseOption,
} from "../options.ts";
import { showProgress } from "../progress.ts";
import { print, textOptions } from "../terminal.ts";
import type { Command } from "commander";

export function addCommand(program: Command): void {
  program
    .command("add")
    .description("put a model under the gate: write its config entry, pins, profile and goldens")
    .argument("<name>", "what the fleet calls it")
    .argument("<source>", SOURCE_HELP)
    .option("--template <file>", "the template that the server is given instead of the model's own")
    .option("--tokenizer <folder>", "a model folder that supplies the ids, for a GGUF or a bare template")
    .option("--unchecked-ids", "gate the text alone, where ids cannot be computed")
    .option("--vendor [folder]", "copy the source's small files here (default: models/NAME), so CI needs no network")
    .option("--workflow", "write a GitHub workflow that runs the gate, unless there is one")
    .option("--reason <text>", "why, kept in the lock")
    .addOption(serverOption())
    .addOption(transformersOption())
    .addOption(purposeOption())
    .addOption(configOption())
    .addOption(formatOption(["text", "json"]))
    .addOption(verboseOption())
    .addOption(noCacheOption())
    .addHelpText(
      "after",
      examples("add qwen3 models/qwen3", "add smol hf:HuggingFaceTB/SmolLM2-135M-Instruct --vendor"),
    )
    .action(async (name: string, source: string, flags: AddOptions & { format: string; verbose?: boolean }) => {
      const { add } = await import("../../gate/add.ts");
      const result = await add(name, source, { ...flags, progress: showProgress });
      await print(flags.format === "json" ? jsonText(result, 2) : formatAdded(result, textOptions(flags)));
    });
}
