import { defineRule, RECORD_REPAIR } from "../../rule.ts";

export const rendererChanged = defineRule({
  check: "provenance",
  id: "renderer-changed",
  severity: "high",
  since: 1,
  finds: "The `renderer:` version in the config is not the recorded one.",
  why: "For a model with no Jinja template, that code is what writes the prompt.",
  repair: RECORD_REPAIR,
  faulty: { config: { renderer: { version: "2.0" } }, recorded: { config: { renderer: { version: "1.0" } } } },
  sound: { config: { renderer: { version: "2.0" } } },
});
