import { LLAMA, MINIJINJA, type Rule } from "../rule.ts";

export const macroCall: Rule = {
  id: "macro-call",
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
};
