import { unparsed } from "../unparsed.ts";
import { defineRule } from "../../rule.ts";
import type { ContractSearch } from "../rule.ts";

export const syntaxError = defineRule<ContractSearch>({
  check: "contract",
  id: "syntax-error",
  severity: "high",
  since: 1,
  fatal: true,
  finds: "A template that does not parse, or that the chosen server does not start with.",
  why: "Every request fails, and no other rule can run.",
  repair: "Correct the template: nothing else can be checked until it parses.",
  faulty: { template: "{% for m in messages %}{{ m.content }}" },
  sound: { template: "{% for m in messages %}{{ m.content }}{% endfor %}" },
  inModel: (context) =>
    unparsed(context)
      .filter(({ go }) => !go)
      .map((fault) => (fault.parses ? fault : { ...fault, message: `the template does not parse: ${fault.message}` })),
});
