import { defineRule } from "../../rule.ts";

export const copyDamaged = defineRule({
  check: "provenance",
  id: "copy-damaged",
  severity: "high",
  since: 1,
  finds: "The lock's copy of a template is missing, or is not the text that its pin stands for.",
  why: "People approve that copy in a pull request, so it must be the text that is served.",
  repair: "Restore the lock's folder from git, or write it again with `chatgate record --reason TEXT`.",
  faulty: { files: { "chatgate/model/templates/default.jinja": "{{ messages }}" }, recorded: {} },
  sound: {},
});
