import type { LiveOptions } from "../../gate/live/live.ts";
import { configOption, examples, serverOption, SOURCE_HELP, transformersOption } from "../options.ts";
import { showProgress } from "../progress.ts";
import { emitReport, keepInputs, needsEvidence, withReportOptions, type ReportFlags } from "../report-output.ts";
import type { ServerOptions } from "../../servers/serve.ts";
import { InvalidArgumentError, Option, type Command } from "commander";

interface DiffFlags extends ReportFlags, ServerOptions, Pick<LiveOptions, "config" | "maxTokens"> {
  readonly live?: boolean;
  readonly oldModel?: string;
  readonly newModel?: string;
  readonly oldKeyEnv?: string;
  readonly newKeyEnv?: string;
  readonly timeout?: number;
}

function parseCount(text: string): number {
  if (/^[1-9]\d{0,5}$/.test(text)) return Number(text);
  throw new InvalidArgumentError("Write a whole number from 1 to 999999.");
}

const liveOption = (flags: string, description: string): Option =>
  new Option(flags, `with --live: ${description}`).implies({ live: true });

export function diffCommand(program: Command): void {
  withReportOptions(program.command("diff"))
    .description("show what a model update changes; exits 1 if behaviour differs")
    .argument("<old>", `a model of the fleet, lock:NAME for its lock, or ${SOURCE_HELP}`)
    .argument("<new>", "the same")
    .addOption(serverOption().conflicts("live"))
    .addOption(transformersOption().conflicts("live"))
    .addOption(configOption())
    .option("--live", "OLD and NEW are the addresses of two OpenAI-compatible servers")
    .addOption(liveOption("--old-model <name>", "the model to ask, if the server has several"))
    .addOption(liveOption("--new-model <name>", "the same"))
    .addOption(liveOption("--old-key-env <variable>", "the environment variable that holds the API key"))
    .addOption(liveOption("--new-key-env <variable>", "the same"))
    .addOption(liveOption("--max-tokens <count>", "the longest reply (default: 512)").argParser(parseCount))
    .addOption(liveOption("--timeout <seconds>", "how long to wait for a reply (default: 300)").argParser(parseCount))
    .addHelpText(
      "after",
      examples(
        "diff models/v1 models/v2 --html update.html",
        "diff lock:qwen3 qwen3",
        "diff --live http://localhost:8000 http://localhost:8001",
      ),
    )
    .action(async (before: string, after: string, flags: DiffFlags) => {
      const options = { config: flags.config, progress: showProgress };
      keepInputs(flags, [before, after]);
      if (!flags.live) {
        const { diff } = await import("../../gate/diff/diff.ts");
        return emitReport(
          await diff(before, after, {
            ...options,
            as: flags.as,
            transformers: flags.transformers,
            evidence: needsEvidence(flags),
          }),
          flags,
        );
      }
      const { diffLive } = await import("../../gate/live/live.ts");
      const report = await diffLive(
        { url: before, model: flags.oldModel, keyVariable: flags.oldKeyEnv },
        { url: after, model: flags.newModel, keyVariable: flags.newKeyEnv },
        { ...options, maxTokens: flags.maxTokens, timeoutSeconds: flags.timeout },
      );
      return emitReport(report, flags);
    });
}
