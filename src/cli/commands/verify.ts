import type { Command } from "commander";
import type { VerifyOptions } from "../../gate/verify/options.ts";
import { jsonText } from "../../report/json.ts";
import { formatVerified } from "../../report/text/verified.ts";
import { examples, formatOption, SOURCE_HELP } from "../options.ts";
import { showProgress } from "../progress.ts";
import { print, textOptions } from "../terminal.ts";

export function verifyCommand(program: Command): void {
  program
    .command("verify")
    .description("prove that a deployed copy is a manifest's release; exits 1 if it differs")
    .argument("<manifest>", "a file that `chatgate manifest` wrote")
    .argument("<source>", `the URL of a llama-server, or ${SOURCE_HELP}`)
    .option("--template <file>", "the template file that the server is given instead of the model's own")
    .option("--tokenizer <folder>", "the tokenizer folder, for a release that has one apart from its source")
    .option("--no-weights", "leave out the weights")
    .option("--model <name>", "the model to ask for, if the server has several")
    .option("--key-env <variable>", "the environment variable that holds the server's API key")
    .addOption(formatOption(["text", "json"]))
    .addHelpText(
      "after",
      examples("verify qwen3.release.yaml /srv/models/qwen3", "verify qwen3.release.yaml http://localhost:8080"),
    )
    .action(async (file: string, source: string, flags: VerifyOptions & { format: string; keyEnv?: string }) => {
      const { verify } = await import("../../gate/verify/verify.ts");
      const result = await verify(file, source, { ...flags, keyVariable: flags.keyEnv, progress: showProgress });
      process.exitCode = Number(!result.ok);
      await print(flags.format === "json" ? jsonText(result, 2) : formatVerified(result, textOptions()));
    });
}
