import type { Rule } from "../rule.ts";
import { unparsed } from "../unparsed.ts";

export const syntaxError: Rule = {
  id: "syntax-error",
  severity: "high",
  repair: "Correct the template: nothing else can be checked until it parses.",
  inModel: (context) =>
    unparsed(context)
      .filter(({ go }) => !go)
      .map((fault) => ({ ...fault, message: `the template does not parse: ${fault.message}` })),
};
