import { examples, purposeOption, serverOption, SOURCE_HELP, transformersOption } from "../options.ts";
import { showProgress } from "../progress.ts";
import { emitReport, gateOptions, withReportOptions, type ReportFlags } from "../report-output.ts";
import { reusedReport } from "../reuse/reuse.ts";
import type { ServerOptions } from "../../servers/serve.ts";
import type { Command } from "commander";

export function scanCommand(program: Command): void {
  withReportOptions(program.command("scan"))
    .description("audit templates with no config: security, contracts, portability and the profile")
    .argument("<sources...>", `each ${SOURCE_HELP}`)
    .addOption(serverOption())
    .addOption(transformersOption())
    .addOption(purposeOption())
    .addHelpText("after", examples("scan hf:Qwen/Qwen3-0.6B", "scan templates/*.jinja --format json"))
    .action(async (sources: string[], flags: ReportFlags & ServerOptions) => {
      const options = gateOptions(flags);
      const report = await reusedReport(["scan", sources, options], async () => {
        const { scan } = await import("../../gate/scan.ts");
        return scan(sources, { ...options, progress: showProgress });
      });
      await emitReport(report, flags);
    });
}
