// The loop that is put before a template, to give it `messages` in the forms that it takes.
import { REASONING_FIELDS } from "../conversation/builders.ts";
import { isRequestWord } from "../explore/flow/taint.ts";
import type { Node } from "../jinja/syntax/ast.ts";
import type { SourceIndex } from "../probe/source.ts";
import { keyOf, literal, nested, when } from "./edits.ts";

/** Results are sorted while they have their ids. A message then gets its form, then its role, and then its place among the others. */
const STAGES = ["order", "media", "text", "form", "role", "later-role", "merge", "split", "after"] as const;

/** What is known of a message, which spares its copy some keys: it is a system's or a user's, a call, or a result. */
type Kind = "instruction" | "call" | "result";

const KEYS_LACKED: Readonly<Record<Kind, readonly string[]>> = {
  instruction: ["tool_calls", "tool_call_id", ...REASONING_FIELDS],
  call: ["tool_call_id"],
  result: ["tool_calls", ...REASONING_FIELDS],
};

/** What a step is written with. The message at hand is `m`. */
export interface Words {
  /** The loop's namespace. */
  readonly state: string;
  /** The messages before it, as they were rewritten. */
  readonly done: string;
  /** Code for `m` with other values. A key with no value is left out. */
  readonly copy: (changes: Readonly<Record<string, string | undefined>>, kind?: Kind) => string;
}

export interface Step {
  readonly stage: (typeof STAGES)[number];
  readonly comment: string;
  /** A further member of the loop's namespace, such as `media=[]`. */
  readonly state?: string;
  readonly lines: (words: Words) => string[];
}

const USUAL_KEYS = ["name", "tool_calls", "tool_call_id", ...REASONING_FIELDS];

/**
 * A copy spells out the keys that only this template reads, which a security scan takes for words that it may print.
 * With `spares`, a message that has such a key is left as it is instead.
 */
export function preamble(steps: readonly Step[], source: SourceIndex, spares: boolean): string {
  const state = unusedName("normalised", source);
  const done = `${state}.messages`;
  const keys = [...new Set([...USUAL_KEYS.filter((key) => source.mentions.has(key)), ...messageKeys(source)])];
  const spared = spares ? keys.filter((key) => !isRequestWord(key)) : [];
  const words = {
    state,
    done,
    copy: copier(
      keys.filter((key) => !spared.includes(key)),
      source,
    ),
  };
  const linesOf = (some: readonly Step[]): string[] =>
    some
      .toSorted((a, b) => STAGES.indexOf(a.stage) - STAGES.indexOf(b.stage))
      .flatMap((step) => [`{#- ${step.comment} #}`, ...step.lines(words)]);
  // To spare a result its move would print another twice.
  const moves = linesOf(steps.filter(({ stage }) => stage === "order"));
  const lines = linesOf(steps.filter(({ stage }) => stage !== "order"));
  const isUsual = spared.map((key) => `not ${member(key)}`).join(" and ");
  return [
    "{#- Rewrites messages into the forms that the rest of this template takes. #}",
    `{%- set ${state} = namespace(${["messages=[]", ...steps.flatMap((step) => step.state ?? [])].join(", ")}) %}`,
    "{%- for m in messages %}",
    ...nested([
      ...moves,
      ...(isUsual === "" || lines.length === 0 ? lines : when(isUsual, ...lines)),
      `{%- set ${done} = ${done} + [m] %}`,
    ]),
    "{%- endfor %}",
    `{%- set messages = ${done} %}`,
    "",
  ].join("\n");
}

export function unusedName(name: string, source: SourceIndex): string {
  return source.variables.has(name) ? unusedName(`${name}_`, source) : name;
}

/** Only Python's Jinja can copy a mapping, so a copy spells out each key that the template reads. */
function copier(keys: readonly string[], source: SourceIndex): Words["copy"] {
  const asked = new Set(source.nodes.map((node) => askedKey(node)?.key));
  return (changes, kind) => {
    const kept = keys.filter((key) => !kind || !KEYS_LACKED[kind].includes(key));
    const sure = ["role", "content", ...(kind === "call" ? ["tool_calls"] : [])];
    const entries = [...new Set(["role", "content", ...kept, ...Object.keys(changes)])].flatMap((key) => {
      const name = literal(key);
      if (key in changes) return changes[key] === undefined ? [] : `${name}: ${changes[key]}`;
      const isOptional = asked.has(key) && !sure.includes(key);
      return `${isOptional ? `(${name} if ${name} in m else '')` : name}: ${member(key)}`;
    });
    return `{${entries.join(", ")}}`;
  };
}

/** After a dot, these would be the methods of a mapping. */
const member = (key: string): string =>
  /^(?!(?:items|keys|values|get|copy|pop|update|clear)$)[a-z_]\w*$/i.test(key) ? `m.${key}` : `m[${literal(key)}]`;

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
