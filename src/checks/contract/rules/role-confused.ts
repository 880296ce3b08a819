import { quote } from "../../../jinja/visible.ts";
import { atomsOf } from "../../profile/atoms.ts";
import { printedAt, type Fault, type Rule } from "../rule.ts";
import { kindOf, named, roleAt } from "../wording.ts";

export const roleConfused: Rule = {
  id: "role-confused",
  severity: "medium",
  repair: "Print each message under the header of its own role.",
  inTemplate({ turns }) {
    if (!turns || turns.beforeReply !== turns.beforeUser) return [];
    const { dialogue } = turns;
    const message = `nothing tells a reply from a user message: both follow ${quote(turns.beforeReply)}`;
    return [
      {
        message,
        key: "",
        site: printedAt(dialogue, (dialogue.messageRange(1)?.start ?? 1) - 1),
        request: dialogue.request,
      },
    ];
  },
  inPrompt(rendering, { turns }) {
    const { assistantSign, userSign } = turns ?? {};
    if (assistantSign === undefined || userSign === undefined) return [];
    return rendering.fields.flatMap((field): Fault[] => {
      const role = roleAt(rendering.request, field.message);
      const gap =
        field.kind === "content" && field.message ? rendering.between(field.message - 1, field.message) : undefined;
      const start = rendering.rangeOf(field)?.start;
      if (gap === undefined || start === undefined) return [];
      const header = atomsOf(gap).findLast((atom) => atom === assistantSign || atom === userSign);
      const wrong =
        role === "assistant" ? header === userSign : (role === "user" || role === "tool") && header === assistantSign;
      if (!wrong) return [];
      const message = `${named(rendering, field)} is printed under the ${header === userSign ? "user" : "assistant"}'s header: ${quote(gap)}`;
      return [{ message, key: kindOf(rendering, field), site: printedAt(rendering, start) }];
    });
  },
};
