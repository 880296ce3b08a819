import { examples, purposeOption, serverOption, SOURCE_HELP, transformersOption } from "../options.ts";
import { showProgress } from "../progress.ts";
import {
  emitReport,
  gateOptions,
  keepInputs,
  outputsOf,
  withReportOptions,
  type ReportFlags,
} from "../report-output.ts";
import { complain, print } from "../terminal.ts";
import { reusedReport } from "../reuse/reuse.ts";
import type { ServerOptions } from "../../servers/serve.ts";
import type { Command } from "commander";

type ScanFlags = ReportFlags & ServerOptions;

export function scanCommand(program: Command): void {
  withReportOptions(program.command("scan"))
    .description("audit templates with no config: security, contracts, portability and the profile")
    .argument("<sources...>", `each ${SOURCE_HELP}`)
    .addOption(serverOption())
    .addOption(transformersOption())
    .addOption(purposeOption())
    .option("--watch", "scan again whenever a source changes, until Ctrl+C")
    .addHelpText("after", examples("scan hf:Qwen/Qwen3-0.6B", "scan templates/*.jinja --format json"))
    .action(async (sources: string[], { watch, ...flags }: ScanFlags & { watch?: boolean }) => {
      keepInputs(flags, sources);
      if (watch) return scanOnChanges(sources, flags);
      const options = gateOptions(flags);
      const report = await reusedReport(["scan", sources, options], async () => {
        const { scan } = await import("../../gate/scan.ts");
        return scan(sources, { ...options, progress: showProgress });
      });
      await emitReport(report, flags);
    });
}

const CLEAR_SCREEN = "\u001b[2J\u001b[H";

async function scanOnChanges(sources: readonly string[], flags: ScanFlags): Promise<void> {
  const [{ scan }, { changesTo }] = await Promise.all([import("../../gate/scan.ts"), import("../../gate/watch.ts")]);
  const written = outputsOf(flags).map(([, file]) => file);
  for await (const _ of changesTo(sources, written)) {
    const report = await scan(sources, { ...gateOptions(flags), progress: showProgress });
    if (!(await print(process.stdout.isTTY && flags.format === "text" ? CLEAR_SCREEN : ""))) return;
    await emitReport(report, flags);
    complain(`scanned at ${new Date().toTimeString().slice(0, 8)}; waiting for a change, until Ctrl+C`);
  }
}
