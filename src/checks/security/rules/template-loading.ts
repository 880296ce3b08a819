import { chatml } from "../../example.ts";
import { defineRule } from "../../rule.ts";
import { codeAt, UNNEEDED, type Observation, type SecuritySearch } from "../rule.ts";
import { walk } from "../../../jinja/syntax/walk.ts";

export const templateLoading = defineRule<SecuritySearch>({
  check: "security",
  id: "template-loading",
  severity: "high",
  since: 1,
  finds: "The template has `include`, `import`, `from` or `extends`, even in code that never runs.",
  why: "A server that sets up a loader would put files into the prompt.",
  repair: UNNEEDED,
  faulty: { template: chatml({ start: "{% if false %}{% include 'notes.txt' %}{% endif %}" }) },
  sound: {},
  leavesSandbox: true,
  find: ({ runner }) => {
    const { source, body } = runner.template.jinja;
    const found: Observation[] = [];
    walk(body, (node) => {
      if (node.type !== "Load") return;
      found.push({
        range: node,
        key: codeAt(source, node),
        message: `the template uses \`${node.tag}\` to load another file`,
      });
    });
    return found;
  },
});
