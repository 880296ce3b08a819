import type { ExplainedRule, Explanation } from "../../gate/explain-rule.ts";
import { indented, page, styleOf, type Style, type TextOptions } from "./style.ts";
import { exampleLines } from "../example.ts";

export function formatExplanation({ rules, profileKey }: Explanation, options: TextOptions): string {
  const style = styleOf(options);
  const key = profileKey && [
    `${style.bold(profileKey.name)}  ${style.dim("profile key")}`,
    ...indented([
      `${profileKey.meaning}.`,
      ...(profileKey.values ? [`${style.cyan("Values:")} ${profileKey.values.join(", ")}`] : []),
      `To hold a model to a value, put \`expect: { ${profileKey.name}: VALUE }\` in its entry of chatgate.yaml.`,
    ]),
  ];
  return page([...rules.flatMap((rule) => ruleLines(rule, style)), ...(key ?? [])]);
}

function ruleLines({ name, severity, finds, why, repair, faulty, sound }: ExplainedRule, style: Style): string[] {
  return [
    `${style.bold(name)}  ${style.dim(`${severity} severity`)}`,
    ...indented([
      `${style.cyan("Finds:")} ${finds}`,
      `${style.cyan("Why it matters:")} ${why}`,
      `${style.cyan("Repair:")} ${repair}`,
      "",
      style.red("Faulty"),
      ...indented(exampleLines(faulty)),
      style.green("Sound"),
      ...indented(exampleLines(sound)),
    ]),
    "",
  ];
}

export function formatRuleList({ rules }: Explanation, options: TextOptions): string {
  const style = styleOf(options);
  const width = Math.max(...rules.map(({ name }) => name.length));
  return page([
    ...rules.map(({ name, finds }) => `${style.bold(name.padEnd(width))}  ${finds}`),
    "",
    "`chatgate explain RULE` gives the reason, an example and the repair.",
  ]);
}
