import { LLAMA, MINIJINJA, OTHER_PROMPT, type PortabilitySearch } from "../rule.ts";
import { defineRule } from "../../rule.ts";

export const macroCall = defineRule<PortabilitySearch>({
  check: "portability",
  id: "macro-call",
  severity: "medium",
  since: 1,
  finds: "A `call` tag, `varargs`, `kwargs`, or a macro called without one of its parameters.",
  why: OTHER_PROMPT,
  repair: "Name every parameter, and give it a value or a default.",
  faulty: { template: "{% macro tag(name) %}{% endmacro %}{{ tag() }}" },
  sound: { template: "{% macro tag(name='') %}{% endmacro %}{{ tag() }}" },
  inNode(node, { ancestors, macros }) {
    if (node.type === "CallBlock") {
      const rewrite = "Capture the body with `{% set body %}`, and pass it as an argument.";
      return { targets: [LLAMA], problem: 'the "call" tag fails', rewrite, at: node.call };
    }
    if (node.type === "Name" && (node.name === "varargs" || node.name === "kwargs")) {
      const macro = ancestors.findLast((each) => each.type === "Macro");
      return (
        macro?.parameters.every(({ name }) => name !== node.name) && {
          targets: [LLAMA, MINIJINJA],
          problem: `a macro is not given "${node.name}"`,
          rewrite: "Declare each parameter, or pass a list or dict.",
        }
      );
    }
    if (node.type !== "Call" || node.callee.type !== "Name" || node.args.spread || node.args.spreadKeywords)
      return undefined;
    const { positional, keywords } = node.args;
    const absent = macros
      .get(node.callee.name)
      ?.parameters.slice(positional.length)
      .find(({ name, fallback }) => !fallback && !keywords.some((keyword) => keyword.name === name));
    return (
      absent && {
        targets: [LLAMA],
        problem: `a macro cannot be called without its parameter "${absent.name}"`,
        rewrite: `Pass it, or give it a default: \`${absent.name}=none\`.`,
      }
    );
  },
});
