// Writes docs/rules.md from the rules' own declarations.
import { RULES } from "../src/checks/catalog.ts";
import { CHECKS } from "../src/checks/finding.ts";
import { writeFileSync } from "node:fs";

export const RULES_PAGE = new URL("../docs/rules.md", import.meta.url);

const row = (cells) => `| ${cells.map((cell) => cell.replaceAll("|", "\\|")).join(" | ")} |`;

function section(check) {
  const rules = RULES.filter((rule) => rule.check === check);
  return [
    `## ${check}`,
    "",
    row(["Rule", "Severity", "Finds", "Why it matters"]),
    row(["-", "-", "-", "-"]),
    ...rules.map(({ id, severity, finds, why }) => row([`\`${id}\``, severity, finds, why])),
    "",
  ];
}

export function rulesPage() {
  return [
    "# Rules",
    "",
    "<!-- Written by `npm run docs`. Edit the rule's own file. -->",
    "",
    "`chatgate explain RULE` adds a faulty and a sound example, and the repair. The severity is the usual one: a",
    "finding may be graver or milder.",
    "",
    ...CHECKS.flatMap(section),
  ].join("\n");
}

if (process.argv[1] === import.meta.filename) writeFileSync(RULES_PAGE, rulesPage());
