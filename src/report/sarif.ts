import { exitCodeOf, type ModelReport, type ReportedFinding, type Status } from "../gate/report.ts";
import { sha256 } from "../model/hash.ts";
import type { AnyReport } from "./any-report.ts";
import { asFindings } from "./as-findings.ts";
import { jsonText } from "./json.ts";
import { adviceOf, hasFileLine, oneLine, placeText, skippedText } from "./wording.ts";
import { ruleName } from "../checks/rule.ts";
import { RULES } from "../checks/catalog.ts";
import { exampleLines } from "./example.ts";
import { createRequire } from "node:module";

const SCHEMA = "https://docs.oasis-open.org/sarif/sarif/v2.1.0/errata01/os/schemas/sarif-schema-2.1.0.json";
const LEVELS: Readonly<Record<Status, string>> = {
  blocking: "error",
  warning: "warning",
  note: "note",
  reviewed: "note",
};
const NOT_CHECKED = "gate/not-checked";

/** SARIF 2.1.0, with one result per finding and one per model that could not be checked. */
export function formatSarif(given: AnyReport): string {
  const report = asFindings(given);
  const { version } = createRequire(import.meta.url)("#package") as { version: string };
  const results = report.models.flatMap((model) => [
    ...(model.error === undefined ? [] : [errorResult(model, report.config)]),
    ...model.findings.map((finding) => findingResult(model, finding, report.config)),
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
  return { ...described, fullDescription: message(`${finds} ${why}`), help: message(...help) };
}

function findingResult(model: ModelReport, finding: ReportedFinding, config: string | undefined) {
  const { id, status, severity, where, cause, engine, known, witness, reason } = finding;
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
    ...(status === "reviewed" && { suppressions: [{ kind: "external", justification: reason && oneLine(reason) }] }),
    properties: { model: model.name, id, status, severity, where, cause, engine, known, witness },
  };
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

/** A finding's id holds no line or path, so neither does this. */
function fingerprint(...parts: string[]): object {
  return { "chatgateFinding/v1": sha256(JSON.stringify(parts)) };
}

function region(finding: ReportedFinding): object | undefined {
  if (!hasFileLine(finding)) return undefined;
  const { line: startLine, column: startColumn, endLine, endColumn } = finding;
  return { startLine, startColumn, endLine, endColumn };
}

/** Code scanning wants a line for every result, so one about a whole file goes on its first. */
function location({ name }: ModelReport, file: string | undefined, lines: object = { startLine: 1 }): object {
  const uri = file?.toWellFormed().split("/").map(encodeURIComponent).join("/");
  return {
    ...(uri !== undefined && { physicalLocation: { artifactLocation: { uri }, region: lines } }),
    logicalLocations: [{ name: oneLine(name), kind: "module" }],
  };
}
