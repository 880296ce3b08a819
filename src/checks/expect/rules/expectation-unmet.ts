import { defineRule } from "../../rule.ts";

export const expectationUnmet = defineRule({
  check: "expect",
  id: "expectation-unmet",
  severity: "high",
  since: 1,
  finds: "A fact of the profile that is not what `expect:` in the config asks for.",
  why: "The application relies on something that the model does not do.",
  repair: "Serve a template that does this, or adapt the application and change `expect:`.",
  faulty: { config: { expect: { tool_calls: "kept" } } },
  sound: { config: { expect: { system: "own-turn" } } },
});
