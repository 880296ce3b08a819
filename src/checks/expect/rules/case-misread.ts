import { withCase } from "../../example.ts";
import { defineRule } from "../../rule.ts";

export const caseMisread = defineRule({
  check: "expect",
  id: "case-misread",
  severity: "high",
  since: 2,
  finds:
    "A case that does not say what its author meant: text cut at a comma, a misspelt or repeated key, a misplaced `expect`, a number that is lost, a misspelt variable, text for a switch, a folder that is not read.",
  why: "The gate guards another conversation than the one that matters, or none.",
  repair: "Correct the case file, then run `chatgate record --reason TEXT`.",
  faulty: withCase("messages: [{ role: user, content: Hello, where is my parcel? }]\n", {}),
  sound: withCase('messages: [{ role: user, content: "Hello, where is my parcel?" }]\n', {}),
});
