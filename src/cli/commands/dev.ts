import type { DevOptions } from "../../gate/dev/dev.ts";
import {
  configOption,
  examples,
  pathOption,
  purposeOption,
  serverOption,
  SOURCE_HELP,
  transformersOption,
} from "../options.ts";
import { showProgress } from "../progress.ts";
import { complain, print } from "../terminal.ts";
import { LONG_RUN_FLAGS } from "../v8-flags.ts";
import { InvalidArgumentError, type Command } from "commander";
import { setFlagsFromString } from "node:v8";

const OPENERS: Partial<Record<NodeJS.Platform, string>> = { darwin: "open", win32: "explorer" };

export function devCommand(program: Command): void {
  program
    .command("dev")
    .description("edit a template on a local page that renders and checks it as you type")
    .argument("<source>", `a model of the fleet, or ${SOURCE_HELP}`)
    .addOption(serverOption())
    .addOption(purposeOption())
    .addOption(transformersOption())
    .option("--edit <name>", "which of the model's templates to edit, such as tool_use")
    .option("--template <file>", "edit this template instead of the model's own")
    .option("--tokenizer <folder>", "a model folder that supplies the ids")
    .addOption(pathOption())
    .option("--port <number>", "the port to listen on; by default a free one", parsePort)
    .option("--no-open", "only print the address")
    .addOption(configOption())
    .addHelpText("after", examples("dev models/qwen3", "dev chat_template.jinja --as vllm --for agent"))
    .action(run);
}

function parsePort(text: string): number {
  if (/^\d+$/.test(text) && Number(text) < 2 ** 16) return Number(text);
  throw new InvalidArgumentError("Write a number from 0 to 65535.");
}

async function run(source: string, { open, ...options }: DevOptions & { open: boolean }): Promise<void> {
  for (const flag of LONG_RUN_FLAGS) setFlagsFromString(flag);
  const { dev } = await import("../../gate/dev/dev.ts");
  const { url } = await dev(source, { ...options, progress: showProgress });
  await print(`${url}\n`);
  complain("edit the template at that address, and press Ctrl+C here to stop");
  if (!open || !process.stdout.isTTY) return;
  const { spawn } = await import("node:child_process");
  spawn(OPENERS[process.platform] ?? "xdg-open", [url], { stdio: "ignore", detached: true })
    .on("error", () => complain("no browser could be started; open the address yourself"))
    .unref();
}
