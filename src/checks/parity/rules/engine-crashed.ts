import { defineRule } from "../../rule.ts";
import { chatml } from "../../example.ts";

export const engineCrashed = defineRule({
  check: "parity",
  id: "engine-crashed",
  severity: "medium",
  since: 1,
  finds: "A case on which another engine dies or hangs.",
  why: "One request can take down a runtime with that engine.",
  repair: "Rewrite that line with what both engines have; a portability finding on it says how.",
  faulty: {
    template: chatml({
      start:
        "{% if messages[-1].content == 'A17.' and [] != [] %}{% for a in range(99999) %}{% for b in range(99999) %}{% endfor %}{% endfor %}{% endif %}",
    }),
    config: { engines: [{ type: "huggingface-jinja", timeout: 2 }] },
  },
  sound: { template: chatml({ start: "" }), config: { engines: ["huggingface-jinja"] } },
});
