import { examples, formatOption } from "../options.ts";
import { print, textOptions } from "../terminal.ts";
import { jsonText } from "../../report/json.ts";
import type { Command } from "commander";

export function explainCommand(program: Command): void {
  program
    .command("explain")
    .description("say what a rule finds, why it matters and how to repair it")
    .argument("[rule]", "as reports print it, or its last part, or a profile key; without one, the rules are listed")
    .addOption(formatOption(["text", "json"]))
    .addHelpText("after", examples("explain contract/field-lost", "explain parallel_calls"))
    .action(async (rule: string | undefined, { format }: { format: string }) => {
      const { explain } = await import("../../gate/explain-rule.ts");
      const { formatExplanation, formatRuleList } = await import("../../report/text/rule.ts");
      const explanation = explain(rule);
      const asText = rule === undefined ? formatRuleList : formatExplanation;
      await print(format === "json" ? jsonText(explanation, 2) : asText(explanation, textOptions()));
    });
}
