import { chatml } from "../../example.ts";
import { defineRule, RECORD_REPAIR } from "../../rule.ts";

export const templateUnpinned = defineRule({
  check: "provenance",
  id: "template-unpinned",
  severity: "high",
  since: 1,
  finds: "The model has a copy of a template that the lock does not pin.",
  why: "A new copy can take over requests: `tool_use` gets those with tools, and some servers prefer a processor's.",
  repair: RECORD_REPAIR,
  faulty: { files: { "model/additional_chat_templates/tool_use.jinja": chatml() }, recorded: {} },
  sound: { files: { "model/additional_chat_templates/tool_use.jinja": chatml() } },
});
