import { defineRule } from "../../rule.ts";
import { withModule } from "../../example.ts";

export const pathCrashed = defineRule({
  check: "golden",
  id: "engine-crashed",
  severity: "high",
  since: 1,
  finds: "A server, module or command that dies, hangs or gives no usable answer.",
  why: "Nothing shows that production gives the recorded ids.",
  repair: "Read its message, and run it on that case by hand.",
  faulty: withModule("() => process.exit(1)"),
  sound: {},
});
