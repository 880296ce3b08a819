import { defineRule } from "../../rule.ts";

export const idsUnchecked = defineRule({
  check: "golden",
  id: "ids-unchecked",
  severity: "high",
  since: 1,
  finds: "A model whose ids cannot be computed.",
  why: "A changed tokenizer would pass unseen.",
  repair:
    "Name a `tokenizer:` folder or an engine that gives ids, or set `ids: unchecked` on this model to gate its text alone.",
  faulty: { config: { source: "model/chat_template.jinja" } },
  sound: { config: { source: "model/chat_template.jinja", tokenizer: "model" } },
});
