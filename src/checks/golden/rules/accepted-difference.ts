import { defineRule } from "../../rule.ts";
import { withModule } from "../../example.ts";

export const acceptedDifference = defineRule({
  check: "golden",
  id: "accepted-difference",
  severity: "low",
  since: 1,
  finds: "An engine that differs from a golden in the way that was accepted for it.",
  why: "Production does not give the template's own prompt there.",
  repair: "None is needed. The finding blocks if that answer moves.",
  faulty: withModule("() => [1]", { accepted: "app" }),
  sound: {},
});
