import { defineRule } from "../../rule.ts";

export const lockTokensDiffer = defineRule({
  check: "provenance",
  id: "lock-tokens-differ",
  severity: "high",
  since: 2,
  finds: "The special or stop tokens in `lock.json` are not those of the files that it pins.",
  why: "People approve those lines in a pull request, and `diff` takes them for the old release's.",
  repair: "Restore the lock from git, or write it again with `chatgate record --reason TEXT`.",
  faulty: { files: { "chatgate/model/lock.json": { stopTokens: [0] } }, recorded: {} },
  sound: {},
});
