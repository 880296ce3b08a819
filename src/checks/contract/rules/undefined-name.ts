import { FILTERS, TESTS } from "../../../jinja/filters/registry.ts";
import { GLOBAL_NAMES } from "../../../jinja/inspect.ts";
import type { Node } from "../../../jinja/syntax/ast.ts";
import type { ContractSearch, Fault } from "../rule.ts";
import { defineRule } from "../../rule.ts";
import { chatml } from "../../example.ts";

/** Names that a node defines, or tests for before it uses them. */
function provided(node: Node): string[] {
  switch (node.type) {
    case "NameTarget":
      return [node.name];
    case "Macro":
      return [node.name, "caller", ...node.parameters.map(({ name }) => name)];
    case "CallBlock":
      return node.parameters.map(({ name }) => name);
    case "For":
      return node.recursive ? ["loop"] : [];
    case "Test":
      return node.operand.type === "Name" && /^(?:(?:un)?defined|callable)$/.test(node.name) ? [node.operand.name] : [];
    case "If":
      return node.arms.flatMap(({ test }) => (test.type === "Name" ? [test.name] : []));
    default:
      return [];
  }
}

export const undefinedName = defineRule<ContractSearch>({
  check: "contract",
  id: "undefined-name",
  severity: "medium",
  since: 1,
  finds: "A macro, filter or test that does not exist, in any branch.",
  why: "The first request that reaches it fails.",
  repair: "Define the macro, or correct the name.",
  faulty: { template: chatml({ start: "{% if documents %}{{ documents | fromjson }}{% endif %}" }) },
  sound: { template: chatml({ start: "{% if documents %}{{ documents | tojson }}{% endif %}" }) },
  inTemplate: ({ prober }) =>
    [...prober.renderer.sources].flatMap(([copy, { nodes }]) => {
      const defined = new Set([...GLOBAL_NAMES, ...nodes.flatMap(provided)]);
      return nodes.flatMap((node): Fault[] => {
        // Inside an `if`, Jinja puts off its complaint about these until the branch runs.
        if ((node.type === "Filter" && !FILTERS.has(node.name)) || (node.type === "Test" && !TESTS.has(node.name))) {
          const message = `transformers has no ${node.type.toLowerCase()} named ${node.name}, so a request that reaches it fails`;
          return [
            {
              message,
              key: node.name,
              site: { copy, range: node.nameRange },
              repair: "Correct the name, or rewrite it with what Jinja has.",
            },
          ];
        }
        if (node.type !== "Call" || node.callee.type !== "Name" || defined.has(node.callee.name)) return [];
        const message = `the macro ${node.callee.name} is called but never defined, so a request that reaches it fails`;
        return [{ message, key: node.callee.name, site: { copy, range: node.callee } }];
      });
    }),
});
