import type { Command } from "commander";
import { examples, SOURCE_HELP } from "../options.ts";
import { showProgress } from "../progress.ts";
import { emitReport, needsEvidence, withReportOptions, type ReportFlags } from "../report-output.ts";

export function scanCommand(program: Command): void {
  withReportOptions(program.command("scan"))
    .description("audit templates with no config: security, contracts, portability and the profile")
    .argument("<sources...>", `each ${SOURCE_HELP}`)
    .addHelpText("after", examples("scan hf:Qwen/Qwen3-0.6B", "scan templates/*.jinja --format json"))
    .action(async (sources: string[], flags: ReportFlags) => {
      const { scan } = await import("../../gate/scan.ts");
      await emitReport(await scan(sources, { evidence: needsEvidence(flags), progress: showProgress }), flags);
    });
}
