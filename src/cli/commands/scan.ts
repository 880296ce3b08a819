import { examples, serverOption, SOURCE_HELP } from "../options.ts";
import { showProgress } from "../progress.ts";
import { emitReport, needsEvidence, withReportOptions, type ReportFlags } from "../report-output.ts";
import type { ServerOptions } from "../../servers/serve.ts";
import type { Command } from "commander";

export function scanCommand(program: Command): void {
  withReportOptions(program.command("scan"))
    .description("audit templates with no config: security, contracts, portability and the profile")
    .argument("<sources...>", `each ${SOURCE_HELP}`)
    .addOption(serverOption())
    .addHelpText("after", examples("scan hf:Qwen/Qwen3-0.6B", "scan templates/*.jinja --format json"))
    .action(async (sources: string[], flags: ReportFlags & ServerOptions) => {
      const { scan } = await import("../../gate/scan.ts");
      await emitReport(
        await scan(sources, { as: flags.as, evidence: needsEvidence(flags), progress: showProgress }),
        flags,
      );
    });
}
