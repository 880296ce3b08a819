import { defineRule } from "../../rule.ts";
import { chatml, withModule } from "../../example.ts";

export const pathAccepts = defineRule({
  check: "golden",
  id: "engine-accepts",
  severity: "high",
  since: 1,
  finds: "A server, module or command that renders a case which the template refuses.",
  why: "Production does not run the pinned template.",
  repair:
    "Make the engine use the pinned template and tokenizer, or accept its answer with `chatgate record --engine NAME --reason TEXT`.",
  faulty: withModule("() => [1]", {
    template: chatml({ start: "{{ raise_exception('No system messages') if messages[0].role == 'system' }}" }),
  }),
  sound: { template: chatml({ start: "{{ raise_exception('No system messages') if messages[0].role == 'system' }}" }) },
});
