import type { Rule } from "../rule.ts";
import { unparsed } from "../unparsed.ts";

export const notJinja: Rule = {
  id: "not-jinja",
  severity: "high",
  repair: "Use the Jinja template from the model's own repository.",
  inModel: (context) =>
    unparsed(context)
      .filter(({ go }) => go)
      .map((fault) => ({
        ...fault,
        message: `this is Go template syntax, as Ollama uses, not Jinja: ${fault.message}`,
      })),
};
