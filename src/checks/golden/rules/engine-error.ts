import { defineRule } from "../../rule.ts";
import { withModule } from "../../example.ts";

export const pathError = defineRule({
  check: "golden",
  id: "engine-error",
  severity: "high",
  since: 1,
  finds: "A server, module or command that fails on a recorded case.",
  why: "Production refuses a request that the template renders.",
  repair:
    "Make the engine use the pinned template and tokenizer, or accept its answer with `chatgate record --engine NAME --reason TEXT`.",
  faulty: withModule('() => { throw new Error("no") }'),
  sound: {},
});
