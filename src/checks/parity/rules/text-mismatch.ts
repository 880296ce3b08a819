import { defineRule } from "../../rule.ts";

const ENGINE = { engines: ["huggingface-jinja"] };

export const otherText = defineRule({
  check: "parity",
  id: "text-mismatch",
  severity: "medium",
  since: 1,
  finds: "A case that another engine renders differently.",
  why: "A runtime with that engine gives the model another prompt.",
  repair: "Rewrite that line with what both engines have; a portability finding on it says how.",
  faulty: { template: "{{ [] == [] }}", config: ENGINE },
  sound: { template: "{{ [] | length }}", config: ENGINE },
});
