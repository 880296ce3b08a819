import type { CheckOptions } from "../../gate/check/check.ts";
import { configOption, examples, parseShard, purposeOption, serverOption, transformersOption } from "../options.ts";
import { showProgress } from "../progress.ts";
import { emitReport, gateOptions, keepInputs, withReportOptions, type ReportFlags } from "../report-output.ts";
import { reusedReport } from "../reuse/reuse.ts";
import { GATE_FLAGS } from "../v8-flags.ts";
import { setFlagsFromString } from "node:v8";
import type { Command } from "commander";

export function checkCommand(program: Command): void {
  withReportOptions(program.command("check"))
    .description("the gate: audit the fleet against its locks, and change nothing")
    .argument("[names...]", "the models to check; by default all")
    .addOption(serverOption())
    .addOption(transformersOption())
    .addOption(purposeOption())
    .addOption(configOption())
    .option("--shard <i/n>", "check one part of the fleet, for a CI matrix", parseShard)
    .addHelpText("after", examples("check", "check qwen3 --output sarif=chatgate.sarif --html report.html"))
    .action(async (models: string[], flags: ReportFlags & Pick<CheckOptions, "config" | "shard">) => {
      keepInputs(flags, [flags.config]);
      for (const flag of GATE_FLAGS) setFlagsFromString(flag);
      const options = { ...gateOptions(flags), models };
      const report = await reusedReport(["check", options], async () => {
        const { check } = await import("../../gate/check/check.ts");
        return check({ ...options, progress: showProgress });
      });
      await emitReport(report, flags);
    });
}
