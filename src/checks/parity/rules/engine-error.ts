import { defineRule } from "../../rule.ts";
import { chatml } from "../../example.ts";

export const engineError = defineRule({
  check: "parity",
  id: "engine-error",
  severity: "medium",
  since: 1,
  finds: "A case that another engine fails on.",
  why: "A runtime with that engine refuses a valid request.",
  repair: "Rewrite that line with what both engines have; a portability finding on it says how.",
  faulty: { template: chatml({ start: "{{ messages | count }}" }), config: { engines: ["huggingface-jinja"] } },
  sound: { template: chatml({ start: "{{ messages | length }}" }), config: { engines: ["huggingface-jinja"] } },
});
