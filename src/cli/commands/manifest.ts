import type { Command } from "commander";
import type { ManifestOptions } from "../../gate/manifest.ts";
import { jsonText } from "../../report/json.ts";
import { manifestYaml } from "../../report/manifest.ts";
import { configOption, examples, formatOption } from "../options.ts";
import { showProgress } from "../progress.ts";
import { print } from "../terminal.ts";

export function manifestCommand(program: Command): void {
  program
    .command("manifest")
    .description("print a model's release manifest, if its files are the locked ones")
    .argument("<name>", "a model of the fleet")
    .option("--weights", "read and hash the weight files too")
    .addOption(configOption())
    .addOption(formatOption(["yaml", "json"]))
    .addHelpText("after", examples("manifest qwen3 --weights > qwen3.release.yaml"))
    .action(async (name: string, flags: ManifestOptions & { format: string }) => {
      const { manifest } = await import("../../gate/manifest.ts");
      const release = await manifest(name, { ...flags, progress: showProgress });
      await print(flags.format === "json" ? jsonText(release, 2) : manifestYaml(release));
    });
}
