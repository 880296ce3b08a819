import { chatml } from "../../example.ts";
import { defineRule } from "../../rule.ts";
import type { Attempt } from "../../../chat/attempt.ts";
import type { Trace } from "../../../jinja/trace.ts";
import { textOf } from "../../../jinja/inspect.ts";
import type { Expression, Node, Range } from "../../../jinja/syntax/ast.ts";
import { walk } from "../../../jinja/syntax/walk.ts";
import { quote } from "../../../jinja/visible.ts";
import { contains } from "../../../explore/decisions.ts";
import type { Flow } from "../../../explore/flow/flow.ts";
import { BY_ATTRIBUTE, operationOf } from "../../../jinja/analysis/operation.ts";
import { REQUEST_DATA, STEERING, Taint } from "../../../explore/flow/taint.ts";
import { isPastLimit, type Runner } from "../../../explore/runner.ts";
import { codeAt, UNNEEDED, type Audited, type Observation, type SecuritySearch } from "../rule.ts";

/** A place where a value names an attribute. */
interface Access {
  readonly node: Expression;
  readonly object: Expression;
  readonly name: Expression;
  /** `attribute` never falls back to a key; `format` has names inside a format string. */
  readonly form: "attribute" | "key" | "format";
  readonly ancestors: readonly Node[];
}

/** The routes from a generator, a function or a class to Python's internals that have no underscore. */
const INTERNAL =
  /^(?:mro|(?:gi|cr|ag)_(?:frame|code)|f_(?:globals|locals|builtins|back)|func_(?:globals|code|closure))$/;
const MOST_FORCED_RUNS = 24;

function reaches({ runner }: Audited): Observation[] {
  const { flow, template } = runner;
  const { source, body } = template.jinja;
  const found = new Map<Node, Observation>();
  const report = (node: Node, message: string): void => {
    found.set(node, { range: node, key: codeAt(source, node), message });
  };
  const check = ({ node, object, form }: Omit<Access, "name" | "ancestors">, name: string): void => {
    const isData = form !== "attribute" && (flow.taintOf(object) & (REQUEST_DATA | Taint.record)) !== 0;
    const reached = namesIn(name, form).find(
      (each) => /^__\w/.test(each) || INTERNAL.test(each) || (/^_\w/.test(each) && !isData),
    );
    if (reached) report(node, `the template reaches for the private attribute ${quote(reached)}`);
  };
  const unknown: Access[] = [];
  const spelled = new Map<Node, string>();
  walk(body, (node, ancestors) => {
    const text = node.type === "Name" ? "" : (flow.constants.textAt(node) ?? "");
    if (/^__[a-z]+__$/.test(text)) spelled.set(node, text);
    if (node.type === "Attribute") check({ node, object: node.object, form: "key" }, node.name);
    for (const access of accessesOf(node, ancestors)) {
      if (flow.constants.at(access.name) === undefined) unknown.push(access);
      for (const constant of flow.constants.allAt(access.name)) check(access, textOf(constant) ?? "");
    }
  });
  for (const [access, name] of namesAtRunTime(unknown, runner)) check(access, name);
  for (const { node, form } of unknown) {
    if (form === "attribute" && !found.has(node)) {
      report(node, "the template reads an attribute whose name is worked out as it runs");
    }
  }
  // A name that no run delivered may still be meant for a look-up by key.
  if (unknown.length > 0 && found.size === 0) {
    for (const [node, name] of spelled)
      report(
        node,

        `the template holds the private name ${quote(name)}, and looks up names as it runs`,
      );
  }
  return [...found.values()];
}

function accessesOf(candidate: Node, ancestors: readonly Node[]): Access[] {
  const node = candidate as Expression;
  if (node.type === "Item") return [{ node, object: node.object, name: node.key, form: "key", ancestors }];
  const operation = operationOf(node);
  if (!operation) return [];
  const { name, subject: object, args } = operation;
  if (node.type === "Call")
    return name.startsWith("format") ? [{ node, object: node, name: object, form: "format", ancestors }] : [];
  const isAttr = name === "attr" || (name === "map" && args[0]?.type === "Constant" && args[0].value === "attr");
  if (!isAttr && !BY_ATTRIBUTE.has(name)) return [];
  const names = name === "join" ? args.slice(1) : name.endsWith("attr") ? args.slice(0, 1) : args;
  return names.map((each) => ({ node, object, name: each, form: isAttr ? "attribute" : "key", ancestors }));
}

function namesIn(text: string, form: Access["form"]): string[] {
  return form === "format" ? (text.match(/(?<=\{[^{}]{0,200}[.[])\w+/g) ?? []) : text.split(".");
}

/** Runs the template with the conditions on the way to each name forced, so that dead code runs too. */
function namesAtRunTime(accesses: readonly Access[], runner: Runner): [Access, string][] {
  const suspect = accesses.filter((access) => mayBeBuilt(access, runner.flow));
  const byName = new Map<Node, Access>(suspect.map((access) => [access.name, access]));
  const names = new Map<Access, Set<string>>();
  const trials = runner.runs.filter(({ result }) => "value" in result).map(({ trial }) => trial);
  const [trial = { request: { messages: [{ role: "user", content: "Hello." }] } }] = trials;
  const watch = (forced: ReadonlyMap<Range, boolean>): Attempt<Trace> =>
    runner.watch(trial, (node, value) => {
      const access = byName.get(node);
      if (access) names.set(access, (names.get(access) ?? new Set<string>()).add(textOf(value) ?? ""));
      return forced.get(node);
    });
  for (const access of suspect.slice(0, MOST_FORCED_RUNS)) {
    if (!names.has(access) && isPastLimit(watch(pathTo(access)))) break;
  }
  return [...names].flatMap(([access, all]) => [...all].map((name): [Access, string] => [access, name]));
}

/** An index or a key that comes from the request is not one that the template built. */
function mayBeBuilt({ name }: Access, flow: Flow): boolean {
  return (
    (flow.taintOf(name) & (REQUEST_DATA | STEERING | Taint.loop | Taint.variable) & ~Taint.amount) === 0 ||
    name.type !== "Name"
  );
}

/** The value that each condition on the way to an access must have. */
function pathTo({ node, ancestors }: Access): Map<Range, boolean> {
  const forced = new Map<Range, boolean>();
  for (const ancestor of ancestors) {
    if (ancestor.type === "If") {
      for (const { test, body } of ancestor.arms) {
        if (test.end <= node.start)
          forced.set(
            test,
            body.some((statement) => contains(statement, node)),
          );
      }
    } else if (ancestor.type === "Conditional" && !contains(ancestor.test, node)) {
      forced.set(ancestor.test, contains(ancestor.whenTrue, node));
    } else if (ancestor.type === "Logical" && contains(ancestor.right, node)) {
      forced.set(ancestor.left, ancestor.operator === "and");
    }
  }
  return forced;
}

export const privateAttribute = defineRule<SecuritySearch>({
  check: "security",
  id: "private-attribute",
  severity: "high",
  since: 1,
  finds:
    "The template reaches for an attribute such as `__class__`, or for one whose name is worked out as it runs, even in code that never runs.",
  why: "This is the first step out of Jinja's sandbox, and into running code on your server.",
  repair: UNNEEDED,
  faulty: { template: chatml({ start: "{% set found = messages | attr('_' ~ '_class__') %}" }) },
  sound: { template: chatml({ start: "{% set found = messages[0]._note %}" }) },
  leavesSandbox: true,
  find: reaches,
});
