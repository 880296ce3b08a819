import { quote } from "../../../jinja/visible.ts";
import { printedAt } from "../../../probe/blame.ts";
import type { ContractSearch, Fault } from "../rule.ts";
import { roleAt } from "../../../conversation/messages.ts";
import { defineRule } from "../../rule.ts";
import { chatml, SOUND } from "../../example.ts";

export const roleConfused = defineRule<ContractSearch>({
  check: "contract",
  id: "role-confused",
  severity: "medium",
  since: 1,
  finds: "A message under the other party's header.",
  why: "The model takes the user's words for its own, or the reverse.",
  repair: "Print each message under the header of its own role.",
  faulty: { template: chatml({ turn: "<|im_start|>user\n{{ m.content }}<|im_end|>" }) },
  sound: SOUND,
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
    if (turns?.assistantSign === undefined || turns.userSign === undefined) return [];
    const ofReply = turns.beforeReply.slice(turns.beforeReply.indexOf(turns.assistantSign));
    const ofUser = turns.beforeUser.slice(turns.beforeUser.indexOf(turns.userSign));
    return rendering.request.messages.flatMap((_, index): Fault[] => {
      const role = roleAt(rendering.request, index);
      const start = rendering.messageRange(index)?.start;
      if (start === undefined) return [];
      const [other, header] = role === "assistant" ? ["user", ofUser] : ["assistant", ofReply];
      if (!rendering.text.endsWith(header, start)) return [];
      const said = `whose role is ${role}, is printed under the ${other}'s header ${quote(header)}`;
      const [message, cause] = [`messages[${index}], ${said}`, `a message, ${said}`];
      return [{ message, cause, key: role, site: printedAt(rendering, start - 1) }];
    });
  },
});
