import { exitCodeOf, type ModelReport, type ReportedFinding, type Status } from "../gate/report.ts";
import { sha256 } from "../model/hash.ts";
import type { AnyReport } from "./any-report.ts";
import { asFindings } from "./as-findings.ts";
import { jsonText } from "./json.ts";
import { adviceOf, clipped, hasFileLine, oneLine, placeText, skippedText } from "./wording.ts";
import { ruleName } from "../checks/rule.ts";
import { RULES } from "../checks/catalog.ts";
import { exampleLines } from "./example.ts";
import { isAbsolute, relative } from "node:path";
import { createRequire } from "node:module";

const SCHEMA = "https://json.schemastore.org/sarif-2.1.0.json";
const LEVELS: Readonly<Record<Exclude<Status, "reviewed">, string>> = {
  blocking: "error",
  warning: "warning",
  note: "note",
};
const LONGEST_DESCRIPTION = 1000;
const NOT_CHECKED = "gate/not-checked";

/**
 * SARIF 2.1.0, with one result per open finding and one per model that could not be checked. GitHub ignores
 * `suppressions`, and closes an alert only when its result is gone, so reviewed findings go in the run's properties.
 */
export function formatSarif(given: AnyReport): string {
  const report = asFindings(given);
  const { version } = createRequire(import.meta.url)("#package") as { version: string };
  const results = report.models.flatMap((model) => [
    ...(model.error === undefined ? [] : [errorResult(model, report.config)]),
    ...model.findings.flatMap((finding) => findingResult(model, finding, report.config) ?? []),
  ]);
  const ruleIds = [...new Set(results.map((result) => result.ruleId))].toSorted();
  const exitCode = exitCodeOf(report);
  const run = {
    tool: { driver: { name: "chatgate", version, semanticVersion: version, rules: ruleIds.map(rule) } },
    invocations: [
      {
        executionSuccessful: exitCode !== 2,
        exitCode,
        toolExecutionNotifications: report.models.flatMap(notifications),
      },
    ],
    columnKind: "unicodeCodePoints",
    results: results.map((result) => ({ ...result, ruleIndex: ruleIds.indexOf(result.ruleId) })),
    properties: { reviewed: report.models.flatMap(reviewedFindings) },
  };
  return jsonText({ $schema: SCHEMA, version: "2.1.0", runs: [run] }, 2);
}

function rule(id: string): object {
  const [check, name = ""] = id.split("/");
  const declared = RULES.find((each) => ruleName(each) === id);
  const title = `${check}: ${name.replaceAll("-", " ")}`;
  const described = { id, shortDescription: { text: title }, properties: { tags: [check] } };
  // A difference of `diff`, and a model that could not be checked, belong to no rule: their message says it all.
  if (!declared) return { ...described, fullDescription: { text: title }, help: { text: title } };
  const { finds, why, repair, faulty, sound } = declared;
  const help = [finds, why, `Repair: ${repair}`, "Faulty:", ...exampleLines(faulty), "Sound:", ...exampleLines(sound)];
  return {
    ...described,
    fullDescription: message(clipped(`${finds} ${why}`, LONGEST_DESCRIPTION)),
    help: message(...help),
  };
}

function findingResult(model: ModelReport, finding: ReportedFinding, config: string | undefined) {
  const { id, status, severity, where, cause, engine, known, witness } = finding;
  if (status === "reviewed") return undefined;
  const innerPlace = finding.embedded && finding.line !== undefined ? [`At ${placeText(finding)}`] : [];
  return {
    ruleId: ruleName(finding),
    level: LEVELS[status],
    message: message(
      `${model.name} (${where}): ${finding.message}`,
      ...innerPlace,
      ...adviceOf(finding).map(([label, text]) => `${label}: ${text}`),
    ),
    locations: [location(model, finding.file ?? config, region(finding))],
    partialFingerprints: fingerprint(model.name, ruleName(finding), id),
    properties: { model: model.name, id, status, severity, where, cause, engine, known, witness },
  };
}

function reviewedFindings({ name, findings }: ModelReport): object[] {
  return findings
    .filter(({ status }) => status === "reviewed")
    .map((finding) => ({ model: name, id: finding.id, ruleId: ruleName(finding), reason: finding.reason }));
}

/** A notification alone is not enough: many viewers list only results, and an empty list reads as a pass. */
function errorResult(model: ModelReport, config: string | undefined) {
  return {
    ruleId: NOT_CHECKED,
    level: "error",
    message: errorMessage(model),
    locations: [location(model, config)],
    partialFingerprints: fingerprint(model.name, NOT_CHECKED),
    properties: { model: model.name },
  };
}

function notifications(model: ModelReport): object[] {
  return [
    ...(model.error === undefined ? [] : [{ level: "error", message: errorMessage(model) }]),
    ...model.skipped.map((skip) => ({
      level: "warning",
      message: message(`${model.name}: skipped ${skippedText(skip)}`),
    })),
    ...model.remarks.map((remark) => ({ level: "note", message: message(`${model.name}: ${remark}`) })),
  ];
}

function errorMessage({ name, error }: ModelReport): object {
  return message(`${name} could not be checked: ${error}`);
}

/** SARIF reads `{0}` as a placeholder and `[text](target)` as a link. */
function message(...lines: string[]): object {
  return { text: lines.map(oneLine).join("\n").replaceAll(/[{}]/g, "$&$&").replaceAll("](", "]\\(") };
}

/** A finding's id holds no line or path, so neither does this. GitHub matches alerts by the second key alone. */
function fingerprint(...parts: string[]): object {
  const hash = sha256(JSON.stringify(parts));
  return { "chatgateFinding/v1": hash, primaryLocationLineHash: `${hash.slice(0, 16)}:1` };
}

/** Code scanning wants all four numbers for every result, so one about a whole file goes at its start. */
function region(finding?: ReportedFinding): object {
  const place: Partial<ReportedFinding> = finding && hasFileLine(finding) ? finding : {};
  const { line: startLine = 1, column: startColumn = 1, endLine = startLine, endColumn = startColumn } = place;
  return { startLine, startColumn, endLine, endColumn };
}

/** It also wants a file. A source that has none, such as one that cannot be read, goes by its name. */
function location({ name }: ModelReport, file = name, lines = region()): object {
  const uri = (isAbsolute(file) ? relative(".", file) : file)
    .toWellFormed()
    .split(/[/\\]/)
    .map(encodeURIComponent)
    .join("/");
  return {
    physicalLocation: { artifactLocation: { uri }, region: lines },
    logicalLocations: [{ name: oneLine(name), kind: "module" }],
  };
}
