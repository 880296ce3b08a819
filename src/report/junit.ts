import type { ModelReport } from "../gate/report.ts";
import { commandOf, type AnyReport } from "./any-report.ts";
import { asFindings } from "./as-findings.ts";
import { problemsOf, type Problem } from "./problems.ts";
import {
  counted,
  leadOf,
  oneLine,
  problemLines,
  skippedText,
  STATUS_LABELS,
  statusOf,
  withoutCommands,
} from "./wording.ts";
import { ruleName } from "../checks/rule.ts";

interface TestCase {
  readonly name: string;
  readonly file?: string | undefined;
  /** Absent for a pass. */
  readonly outcome?: "failure" | "error" | "skipped" | undefined;
  readonly message?: string | undefined;
  readonly details?: readonly string[];
  readonly output?: readonly string[];
}

type Attributes = Readonly<Record<string, string | number | undefined>>;

/** One suite per model: a test for its verdict, a failure per blocking problem and a skipped test per skipped check. */
export function formatJunit(report: AnyReport): string {
  const suites = asFindings(report).models.map((model) => ({ name: model.name, cases: testCases(model) }));
  const lines = [
    '<?xml version="1.0" encoding="UTF-8"?>',
    openTag("testsuites", { name: commandOf(report), ...totals(suites.flatMap((suite) => suite.cases)) }),
    ...suites.flatMap(({ name, cases }) => [
      `  ${openTag("testsuite", { name, ...totals(cases) })}`,
      ...cases.map((testCase) => `    ${testCaseXml(name, testCase)}`),
      "  </testsuite>",
    ]),
    "</testsuites>",
  ];
  return withoutCommands(`${lines.join("\n")}\n`);
}

function testCases(model: ModelReport): TestCase[] {
  const problems = problemsOf(model.findings);
  const blocking = problems.filter((problem) => statusOf(problem) === "blocking");
  const others = problems.filter((problem) => statusOf(problem) !== "blocking");
  const output = [
    ...model.remarks,
    ...others.flatMap((problem) => [`${STATUS_LABELS[statusOf(problem)]}:`, ...problemLines(problem), ""]),
  ];
  const skipped = model.skipped.map(skippedText);
  return [
    { name: "verdict", ...verdict(model, blocking.length), output },
    ...blocking.map(failure),
    ...skipped.map((text): TestCase => ({ name: `skipped ${text}`, outcome: "skipped", message: text })),
  ];
}

function verdict({ error, ok }: ModelReport, blocking: number): Pick<TestCase, "outcome" | "message"> {
  if (error !== undefined) return { outcome: "error", message: `could not be checked: ${error}` };
  return ok ? {} : { outcome: "failure", message: counted(blocking, "blocking problem") };
}

function failure(problem: Problem): TestCase {
  const lead = leadOf(problem);
  return {
    name: `${ruleName(lead)} (${lead.where}, ${lead.id})`,
    file: lead.file,
    outcome: "failure",
    message: problem.title,
    details: [...problemLines(problem), ...(lead.frame?.split("\n") ?? [])],
  };
}

function totals(cases: readonly TestCase[]): Attributes {
  const having = (outcome: TestCase["outcome"]): number => cases.filter((item) => item.outcome === outcome).length;
  return { tests: cases.length, failures: having("failure"), errors: having("error"), skipped: having("skipped") };
}

function testCaseXml(classname: string, testCase: TestCase): string {
  const { name, file, outcome, message = "", details = [message], output = [] } = testCase;
  const result = outcome ? element(outcome, { message }, details) : "";
  const log = output.length > 0 ? element("system-out", {}, output) : "";
  return `${openTag("testcase", { classname, name, file })}${result}${log}</testcase>`;
}

function element(name: string, attributes: Attributes, lines: readonly string[]): string {
  return `${openTag(name, attributes)}${lines.map(escaped).join("\n")}</${name}>`;
}

function openTag(name: string, attributes: Attributes): string {
  const pairs = Object.entries(attributes).flatMap(([key, value]) =>
    value === undefined ? [] : [` ${key}="${escaped(String(value))}"`],
  );
  return `<${name}${pairs.join("")}>`;
}

const ENTITIES: Readonly<Record<string, string>> = {
  "&": "&amp;",
  "<": "&lt;",
  ">": "&gt;",
  '"': "&quot;",
  // XML has no way to write these two.
  "\ufffe": "\\ufffe",
  "\uffff": "\\uffff",
};

function escaped(text: string): string {
  return oneLine(text).replaceAll(/[&<>"\ufffe\uffff]/g, (character) => ENTITIES[character] ?? character);
}
