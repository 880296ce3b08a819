import { defineRule } from "../../rule.ts";
import { chatml } from "../../example.ts";

export const engineAccepts = defineRule({
  check: "parity",
  id: "engine-accepts",
  severity: "low",
  since: 1,
  finds: "A case that transformers refuses and another engine renders.",
  why: "A guard of the template does not hold on that engine.",
  repair: "Rewrite that line with what both engines have; a portability finding on it says how.",
  faulty: {
    template: chatml({ start: "{{ raise_exception('No') if messages[0].role == 'system' and [] == [] }}" }),
    config: { engines: ["huggingface-jinja"] },
  },
  sound: {
    template: chatml({ start: "{{ raise_exception('No system messages') if messages[0].role == 'system' }}" }),
    config: { engines: ["huggingface-jinja"] },
  },
});
