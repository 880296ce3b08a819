// The loop that is put before a template, to give it `messages` in the forms that it takes.
import { REASONING_FIELDS } from "../conversation/builders.ts";
import type { Node } from "../jinja/syntax/ast.ts";
import type { SourceIndex } from "../probe/source.ts";
import { keyOf, literal, nested } from "./edits.ts";

/** A message gets its form, then its role, and then its place among the others. */
const STAGES = ["text", "form", "role", "later-role", "merge", "split"] as const;

/** What a step is written with. The message at hand is `m`. */
export interface Words {
  /** The messages before it, as they were rewritten. */
  readonly done: string;
  /** Code for `m` with other values. A key with no value is left out. */
  readonly copy: (changes: Readonly<Record<string, string | undefined>>) => string;
}

export interface Step {
  readonly stage: (typeof STAGES)[number];
  readonly comment: string;
  readonly lines: (words: Words) => string[];
}

const USUAL_KEYS = ["name", "tool_calls", "tool_call_id", ...REASONING_FIELDS];

export function preamble(steps: readonly Step[], source: SourceIndex): string {
  if (steps.length === 0) return "";
  const state = unusedName("normalised", source);
  const done = `${state}.messages`;
  const words = { done, copy: copier(source) };
  const lines = steps
    .toSorted((a, b) => STAGES.indexOf(a.stage) - STAGES.indexOf(b.stage))
    .flatMap((step) => [`{#- ${step.comment} #}`, ...step.lines(words)]);
  return [
    "{#- Rewrites messages into the forms that the rest of this template takes. #}",
    `{%- set ${state} = namespace(messages=[]) %}`,
    "{%- for m in messages %}",
    ...nested([...lines, `{%- set ${done} = ${done} + [m] %}`]),
    "{%- endfor %}",
    `{%- set messages = ${done} %}`,
    "",
  ].join("\n");
}

export function unusedName(name: string, source: SourceIndex): string {
  return source.variables.has(name) ? unusedName(`${name}_`, source) : name;
}

/** Only Python's Jinja can copy a mapping, so a copy spells out each key that the template reads. */
function copier(source: SourceIndex): Words["copy"] {
  const read = [...USUAL_KEYS.filter((key) => source.mentions.has(key)), ...messageKeys(source)];
  const asked = new Set(source.nodes.map((node) => askedKey(node)?.key));
  return (changes) => {
    const entries = [...new Set(["role", "content", ...read, ...Object.keys(changes)])].flatMap((key) => {
      const name = literal(key);
      if (key in changes) return changes[key] === undefined ? [] : `${name}: ${changes[key]}`;
      const isOptional = asked.has(key) && key !== "role" && key !== "content";
      return `${isOptional ? `(${name} if ${name} in m else '')` : name}: m[${name}]`;
    });
    return `{${entries.join(", ")}}`;
  };
}

/** `'key' in owner` and `owner.get('key')` tell a missing key from an undefined value. */
function askedKey(node: Node): { key: string; owner: Node } | undefined {
  const [key, owner] =
    node.type === "Compare" && node.rest[0]?.operator.endsWith("in")
      ? [node.first, node.rest[0].operand]
      : node.type === "Call" && node.callee.type === "Attribute" && node.callee.name === "get"
        ? [node.args.positional[0], node.callee.object]
        : [];
  return owner && key?.type === "Constant" && typeof key.value === "string" ? { key: key.value, owner } : undefined;
}

/** The keys that are read from whatever a role is read from. */
function messageKeys({ nodes, text }: SourceIndex): string[] {
  const methods = new Set(nodes.map((node) => node.type === "Call" && node.callee));
  const reads = nodes.flatMap((node) => {
    const isRead = (node.type === "Attribute" || node.type === "Item") && !methods.has(node);
    const { key, owner } = (isRead ? { key: keyOf(node), owner: node.object } : askedKey(node)) ?? {};
    return key === undefined || !owner ? [] : [{ key, owner: text.slice(owner.start, owner.end) }];
  });
  const messages = new Set(reads.filter(({ key }) => key === "role").map(({ owner }) => owner));
  return reads.filter(({ owner }) => messages.has(owner)).map(({ key }) => key);
}
