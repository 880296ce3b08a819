import { unparsed } from "../unparsed.ts";
import { defineRule } from "../../rule.ts";
import type { ContractSearch } from "../rule.ts";

export const notJinja = defineRule<ContractSearch>({
  check: "contract",
  id: "not-jinja",
  severity: "high",
  since: 1,
  fatal: true,
  finds: "A Go template, as Ollama uses, where Jinja belongs.",
  why: "Servers that read Jinja fail on it.",
  repair: "Use the Jinja template from the model's own repository.",
  faulty: { template: "{{ range .Messages }}{{ .Content }}{{ end }}" },
  sound: { template: "{% for m in messages %}{{ m.content }}{% endfor %}" },
  inModel: (context) =>
    unparsed(context)
      .filter(({ go }) => go)
      .map((fault) => ({
        ...fault,
        message: `this is Go template syntax, as Ollama uses, not Jinja: ${fault.message}`,
      })),
});
