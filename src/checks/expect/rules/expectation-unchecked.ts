import { defineRule } from "../../rule.ts";
import { withCase } from "../../example.ts";

export const expectationUnchecked = defineRule({
  check: "expect",
  id: "expectation-unchecked",
  severity: "high",
  since: 1,
  finds: "An expectation that cannot be checked, for want of a tokenizer or a template.",
  why: "A check that could not run is never a pass.",
  repair: "Name a `tokenizer:` folder, remove the expectation, or limit the case to other models with `models`.",
  faulty: withCase("messages: [{ role: user, content: Hi }]\nexpect: { ids_end_with: [1] }\n", {
    config: { source: "model/chat_template.jinja" },
  }),
  sound: withCase("messages: [{ role: user, content: Hi }]\nexpect: { ids_end_with: [1] }\n", {}),
});
