import type { AuditOptions } from "../../gate/audit/audit.ts";
import type { AuditReport } from "../../gate/audit/report.ts";
import {
  configOption,
  examples,
  formatOption,
  noCacheOption,
  outputOption,
  parseCount,
  parseShard,
  parseTime,
  pathOption,
  purposeOption,
  serverOption,
  SOURCE_HELP,
  transformersOption,
  verboseOption,
} from "../options.ts";
import { ChatgateError } from "../../chat/errors.ts";
import { showProgress } from "../progress.ts";
import { print, textOptions } from "../terminal.ts";
import { writeOutput } from "../output-file.ts";
import { keepInputs, outputsOf } from "../report-output.ts";
import { dataFiles } from "../../fleet/requests/data-files.ts";
import { LONG_RUN_FLAGS } from "../v8-flags.ts";
import { setFlagsFromString } from "node:v8";
import type { Command } from "commander";

const FORMATS = {
  text: async () => (await import("../../report/audit/text.ts")).formatAuditText,
  json: async () => {
    const { jsonText } = await import("../../report/json.ts");
    return (report: AuditReport) => jsonText(report, 2);
  },
  markdown: async () => (await import("../../report/audit/markdown.ts")).formatAuditMarkdown,
  html: async () => (await import("../../report/audit/html.ts")).formatAuditHtml,
};

type Format = keyof typeof FORMATS;

interface Flags extends AuditOptions {
  readonly format: Format;
  readonly output?: readonly (readonly [Format, string])[];
  readonly html?: string;
  readonly merge?: boolean;
  readonly verbose?: boolean;
}

export function auditCommand(program: Command): void {
  program
    .command("audit")
    .description("run logged requests or a data set through the model, and count what goes wrong")
    .argument("<source>", `a model of the fleet, or ${SOURCE_HELP}`)
    .argument("[files...]", "JSON Lines, JSON, gzip, Parquet or Arrow files, folders of them, or - for standard input")
    .addOption(serverOption())
    .addOption(transformersOption())
    .addOption(purposeOption())
    .addOption(pathOption())
    .option("--max-tokens <count>", "flag the rows that are longer", parseCount)
    .option("--against <other>", "count the rows that another model or template changes")
    .option("--rows <file>", "write the verdict on each row, as JSON Lines")
    .option("--keep <file>", "write the sound rows, as JSON Lines")
    .option("--save-cases [folder]", "write one row of each problem as a case; by default among the fleet's")
    .option("--show-text", "let the report quote the rows")
    .option("--shard <i/n>", "audit only this part of the rows", parseShard)
    .option("--merge", "audit nothing, and join the JSON reports that are named instead")
    .option("--now <time>", "the clock that the template reads, such as 2026-03-05T14:07:09", parseTime)
    .option("--template <file>", "render with this template instead of the model's own")
    .option("--tokenizer <folder>", "a model folder that supplies the ids")
    .addOption(configOption())
    .addOption(formatOption(Object.keys(FORMATS)))
    .addOption(outputOption(Object.keys(FORMATS)))
    .option("--html <file>", "also write one self-contained page")
    .addOption(verboseOption())
    .addOption(noCacheOption())
    .addHelpText(
      "after",
      examples(
        "audit models/qwen3 logs/ --as vllm",
        "audit models/qwen3 train.parquet --for training --max-tokens 4096 --keep sound.jsonl",
        "audit --merge part-1.json part-2.json",
      ),
    )
    .action(run);
}

async function run(source: string, files: string[], flags: Flags): Promise<void> {
  if (!flags.merge && files.length === 0) throw new ChatgateError("name the files to audit, or - for standard input");
  const data = flags.merge || outputsOf(flags).length === 0 ? files : await dataFiles(files);
  keepInputs(flags, [source, ...data, flags.template, flags.against, flags.rows, flags.keep]);
  for (const flag of LONG_RUN_FLAGS) setFlagsFromString(flag);
  const report = flags.merge
    ? await (await import("../../gate/audit/merge.ts")).mergeAudits([source, ...files])
    : await (await import("../../gate/audit/audit.ts")).audit(source, files, { ...flags, progress: showProgress });
  process.exitCode = Number(!report.ok);
  await print((await FORMATS[flags.format]())(report, textOptions(flags)));
  for (const [format, file] of outputsOf(flags)) await writeOutput(file, (await FORMATS[format]())(report, flags));
}
