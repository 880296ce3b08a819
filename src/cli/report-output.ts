// How `check`, `scan` and `diff` hand one report to the terminal and to files.
import { existsSync } from "node:fs";
import { appendFile } from "node:fs/promises";
import type { Command } from "commander";
import { ChatgateError } from "../chat/errors.ts";
import { refuseOverwriting } from "../fleet/overwriting.ts";
import { exitCodeOf } from "../gate/report.ts";
import type { AnyReport } from "../report/any-report.ts";
import type { TextOptions } from "../report/text/style.ts";
import { formatOption, noCacheOption, outputOption, verboseOption } from "./options.ts";
import { writeOutput } from "./output-file.ts";
import { complain, print, textOptions } from "./terminal.ts";

const FORMATS = {
  text: async () => (await import("../report/text/report.ts")).formatText,
  json: async () => (await import("../report/json.ts")).formatJson,
  sarif: async () => (await import("../report/sarif.ts")).formatSarif,
  github: async () => (await import("../report/github.ts")).formatGithub,
  junit: async () => (await import("../report/junit.ts")).formatJunit,
  markdown: async () => (await import("../report/markdown.ts")).formatMarkdown,
  html: async () => (await import("../report/html/page.ts")).formatHtml,
};

type Format = keyof typeof FORMATS;

export interface ReportFlags extends OutputFlags<Format> {
  readonly format: Format;
  readonly verbose?: boolean;
}

export function withReportOptions(command: Command): Command {
  return command
    .addOption(formatOption(Object.keys(FORMATS).filter((format) => format !== "html")))
    .addOption(outputOption(Object.keys(FORMATS)))
    .option("--html <file>", "also write one self-contained page")
    .addOption(verboseOption())
    .addOption(noCacheOption());
}

interface OutputFlags<Name> {
  readonly output?: readonly (readonly [Name, string])[];
  readonly html?: string;
}

export function outputsOf<Name>({
  output = [],
  html,
}: OutputFlags<Name>): readonly (readonly [Name | "html", string])[] {
  return html === undefined ? output : [...output, ["html", html]];
}

const INPUT_NAME = /\.(?:jinja|gguf|jsonl?|ya?ml|ndjson|parquet|arrow|gz)$/i;

export function keepInputs(flags: OutputFlags<unknown>, inputs: readonly (string | undefined)[]): void {
  // In `--html logs/*`, the option takes the first of the inputs.
  if (flags.html !== undefined && INPUT_NAME.test(flags.html) && existsSync(flags.html))
    throw new ChatgateError(
      `--html would replace ${flags.html} with a page; write to another file, such as report.html`,
    );
  refuseOverwriting(
    outputsOf(flags).map(([, file]) => file),
    inputs,
  );
}

export function needsEvidence(flags: ReportFlags): boolean {
  return outputsOf(flags).some(([format]) => format === "html");
}

/** The flags that decide what a report says, without those that decide how it is shown. */
export function gateOptions<Flags extends ReportFlags>(
  flags: Flags,
): Omit<Flags, keyof ReportFlags> & { evidence: boolean } {
  const { format: _format, output: _output, html: _html, verbose: _verbose, ...options } = flags;
  return { ...options, evidence: needsEvidence(flags) };
}

async function formatted(format: Format, report: AnyReport, options: TextOptions = {}): Promise<string> {
  if (format !== "text") return (await FORMATS[format]())(report);
  if (report.command === "diff") return (await import("../report/text/diff.ts")).formatDiffText(report, options);
  if (report.command === "live") return (await import("../report/text/live.ts")).formatLiveText(report, options);
  return (await FORMATS.text())(report, options);
}

export async function emitReport(report: AnyReport, flags: ReportFlags): Promise<void> {
  process.exitCode = "models" in report ? exitCodeOf(report) : Number(!report.ok);
  await print(await formatted(flags.format, report, textOptions(flags)));
  for (const { name, error } of "models" in report ? report.models : [])
    if (error !== undefined) complain(`${name}: ${error}`);
  for (const [format, file] of outputsOf(flags)) await writeOutput(file, await formatted(format, report, flags));
  const summary = process.env["GITHUB_STEP_SUMMARY"];
  if (summary && flags.format === "github") await appendFile(summary, await formatted("markdown", report));
}
