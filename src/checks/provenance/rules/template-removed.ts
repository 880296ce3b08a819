import { chatml } from "../../example.ts";
import { defineRule, RECORD_REPAIR } from "../../rule.ts";

export const templateRemoved = defineRule({
  check: "provenance",
  id: "template-removed",
  severity: "high",
  since: 1,
  finds: "A template that the lock pins is gone.",
  why: "The requests that it served now go to another template, or fail.",
  repair: RECORD_REPAIR,
  faulty: { recorded: { files: { "model/additional_chat_templates/tool_use.jinja": chatml() } } },
  sound: {},
});
