// Repairs that name a line, and say what to write there in the template's own names.
import type { Field } from "../../conversation/fields.ts";
import { roleAt } from "../../conversation/messages.ts";
import { positionAt } from "../../jinja/position.ts";
import type { Range } from "../../jinja/syntax/ast.ts";
import { contains } from "../../explore/decisions.ts";
import type { Site } from "../../probe/blame.ts";
import type { Rendering } from "../../probe/rendering.ts";
import { isPath } from "../../jinja/analysis/operation.ts";

const rangeOf = (site: Site): Range => ("range" in site ? site.range : { start: 0, end: 0 });
const lineOf = ({ source }: Rendering, range: Range): number => positionAt(source.text, range.start).line;

export const onLine = (rendering: Rendering, site: Site, advice: string): string =>
  `On line ${lineOf(rendering, rangeOf(site))}, ${advice}.`;

/** How to print a value, given the code that names it. */
export const PRINTED = {
  parts: (value: string) => `${value} if ${value} is string else ${value} | map(attribute='text') | join('\\n')`,
  nothingForNull: (value: string) => `${value} or ''`,
  jsonOnce: (value: string) => `${value} if ${value} is string else ${value} | tojson`,
};

/** Replaces the value that a site prints, with its `tojson` if it has one. Of several, the one named `word` is meant. */
export function printInstead(
  rendering: Rendering,
  site: Site,
  word: string,
  printed: (value: string) => string,
): string {
  const codeOf = ({ start, end }: Range): string => rendering.source.text.slice(start, end);
  const inside = rendering.source.nodes.filter((node) => contains(rangeOf(site), node));
  const paths = inside
    .filter(isPath)
    .filter((node, _, all) => !all.some((other) => other !== node && contains(other, node)));
  const [value, another] = paths.length > 1 ? paths.filter((node) => codeOf(node).includes(word)) : paths;
  if (!value || another) return onLine(rendering, site, `print the value as \`${printed("value")}\``);
  const old =
    inside.find((node) => node.type === "Filter" && node.name === "tojson" && node.operand === value) ?? value;
  return `On line ${lineOf(rendering, old)}, write \`(${printed(codeOf(value))})\` in place of \`${codeOf(old)}\`.`;
}

const refusing = (what: string, test: string): string => `\`{{ raise_exception('No ${what}') if ${test} }}\``;

export function lostRepair(rendering: Rendering, field: Field, site: Site): string {
  const { source, request } = rendering;
  const list = source.placeFor();
  const loop = source.nodes.find((node) => node.type === "For" && node.iterable === list);
  const message = loop?.type === "For" && loop.target.type === "NameTarget" ? loop.target.name : "message";
  const inLoop = (advice: string): string => `In the loop on line ${lineOf(rendering, list)}, ${advice}.`;
  const beforeLoop = (name: string): string =>
    `Before line ${lineOf(rendering, list)}, print \`${name} | tojson\` where the model expects them, or refuse: ${refusing(name, name)}.`;
  const here = (advice: string): string => onLine(rendering, site, advice);
  const last = String(field.path.at(-1));
  const role = roleAt(request, field.message);
  const isLaterCall = field.path[2] === "tool_calls" && field.path[3] !== 0;
  switch (field.kind) {
    case "tool":
      return source.variables.has("tools")
        ? here(`print each tool's \`${last}\` too, or all of it with \`| tojson\``)
        : beforeLoop("tools");
    case "document":
      return beforeLoop("documents");
    case "schema":
      return here("print each parameter's whole schema with `| tojson`, not chosen keys of it");
    case "reasoning":
      return here(`print \`${message}.${last}\` for every reply after the last user message`);
    case "content":
      if (role === "developer" && source.mentions.has("system") && !source.mentions.has("developer"))
        return here(
          "and wherever else the role is tested, write `in ['system', 'developer']` in place of `== 'system'`",
        );
      if (field.path.length > 3)
        return here(`print the text of every part: \`${PRINTED.parts(`${message}.content`)}\``);
      if (request.messages[field.message ?? 0]?.["tool_calls"])
        return inLoop(`print \`${message}.content or ''\` before the calls of every reply`);
      return inLoop(
        `print \`${message}.content\` for every ${role} message, or refuse: ${refusing(`${role} message here`, `${message}.role == '${role}'`)}`,
      );
    default:
      if (isLaterCall)
        return here(`print every call, not the first alone: \`{% for tool_call in ${message}.tool_calls %}\``);
      if (field.kind === "argument") return here("print all of the call's arguments: `arguments | tojson`");
      if (field.kind !== "call") return here(`print \`${last}\` too`);
      return inLoop(
        `print each of \`${message}.tool_calls\`, or refuse: ${refusing("tool calls", `${message}.tool_calls`)}`,
      );
  }
}
