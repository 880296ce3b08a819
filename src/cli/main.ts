import { failureText } from "../gate/failure.ts";
import { addCommand } from "./commands/add.ts";
import { auditCommand } from "./commands/audit.ts";
import { checkCommand } from "./commands/check.ts";
import { devCommand } from "./commands/dev.ts";
import { diffCommand } from "./commands/diff.ts";
import { manifestCommand } from "./commands/manifest.ts";
import { recordCommand } from "./commands/record.ts";
import { renderCommand } from "./commands/render.ts";
import { reviewCommand } from "./commands/review.ts";
import { scanCommand } from "./commands/scan.ts";
import { verifyCommand } from "./commands/verify.ts";
import { SHORT_RUN_FLAGS } from "./v8-flags.ts";
import { examples } from "./options.ts";
import { complain, survivePipes } from "./terminal.ts";
import { explainCommand } from "./commands/explain.ts";
import { flagsCommand } from "./commands/flags.ts";
import { fixCommand } from "./commands/fix.ts";
import { createRequire } from "node:module";
import { setFlagsFromString } from "node:v8";
import { Command, CommanderError } from "commander";

const COMMANDS = [
  addCommand,
  reviewCommand,
  checkCommand,
  recordCommand,
  scanCommand,
  renderCommand,
  auditCommand,
  diffCommand,
  devCommand,
  manifestCommand,
  verifyCommand,
  explainCommand,
  flagsCommand,
  fixCommand,
];

const { version, description } = createRequire(import.meta.url)("#package") as { version: string; description: string };

const program = new Command("chatgate")
  .description(description)
  .version(version)
  .addHelpText("after", examples("add qwen3 models/qwen3", "review qwen3", "check"))
  .addHelpText("after", "\nExit codes: 0 passed, 1 found something that blocks, 2 could not run.")
  .configureOutput({ outputError: (text) => complain(text.replace(/^error: /, "")) })
  .showHelpAfterError("Add --help to see the options and an example.")
  .exitOverride()
  .hook("preAction", (_, command) => {
    if (command.opts()["cache"] === false) process.env["CHATGATE_NO_CACHE"] = "1";
  });
for (const define of COMMANDS) define(program);

function fail(error: unknown): void {
  if (!(error instanceof CommanderError)) complain(failureText(error));
  process.exitCode = error instanceof CommanderError && error.exitCode === 0 ? 0 : 2;
}

for (const flag of SHORT_RUN_FLAGS) setFlagsFromString(flag);
survivePipes();
// Node's own exit code for a crash is 1, which would read as a finding.
process.on("uncaughtException", (error) => {
  fail(error);
  process.exit();
});
program.parseAsync().catch(fail);
