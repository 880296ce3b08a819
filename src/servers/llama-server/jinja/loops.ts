// Loops differ in what they go through, in how long their variables live, and in what `break` and `continue` keep.
import type { Body, Expression, For, If, Node, Statement } from "../../../jinja/syntax/ast.ts";
import { children } from "../../../jinja/syntax/walk.ts";
import type { Native } from "../../../jinja/values/functions.ts";
import { lengthOf } from "../../../jinja/values/sequences.ts";
import type { Value } from "../../../jinja/values/value.ts";
import { or, pairsOf } from "./collections.ts";
import { nameAt, printing, setting, type Calls } from "./nodes.ts";
import { noteUse } from "./uses.ts";
import { asDict, asList, cannot, described, kindOf, printed } from "./values.ts";

export function rewriteLoop(node: For, calls: Calls): Statement {
  const isNested = children(node.target).some(({ type }) => type === "TupleTarget");
  const items: Native = (value) => {
    noteUse(value, "list");
    if (isNested) cannot("unpack a nested tuple");
    const kind = kindOf(value);
    if (kind === "undefined") return [];
    if (kind === "dict") return node.target.type === "TupleTarget" ? pairsOf(value) : [...asDict(value).keys];
    return kind === "list" ? [...asList(value)] : cannot(`loop over ${described(value)}`);
  };
  const body = node.body.flatMap((statement) => withHeldText(statement, calls));
  if (node.filter) {
    // It filters all the items before the first pass, and asking for the length has the same effect.
    const length = calls.apply(node, lengthOf, nameAt(node, "loop"));
    body.unshift(setting(node, calls.uniqueName(), length));
  }
  return withLastingVariables({ ...node, iterable: calls.apply(node.iterable, items, node.iterable), body }, calls);
}

/** The statements that run in the same scope as this one. */
function within(statement: Statement): Statement[] {
  if (statement.type !== "If") return [statement];
  return [...statement.arms.flatMap(({ body }) => body), ...(statement.otherwise ?? [])].flatMap(within);
}

function mapWithin(statement: Statement, edit: (statement: Statement) => Body): Body {
  if (statement.type !== "If") return edit(statement);
  const mapBody = (body: Body): Body => body.flatMap((inner) => mapWithin(inner, edit));
  const arms = statement.arms.map(({ test, body }) => ({ test, body: mapBody(body) }));
  return [{ ...statement, arms, otherwise: statement.otherwise && mapBody(statement.otherwise) } satisfies If];
}

const isJump = ({ type }: Statement): boolean => type === "Break" || type === "Continue";
const prints = (statement: Statement): boolean =>
  !isJump(statement) && !["Assign", "AssignBlock", "Macro"].includes(statement.type);

/** A list that the rewritten loop keeps values in. */
const store = (list: Value | undefined): Value[] => list as Value[];

/** A jump out of an `if` loses all that the `if` has printed, so its text is held back until it ends. */
function withHeldText(statement: Statement, calls: Calls): Body {
  const inner = within(statement);
  if (!inner.some(isJump) || !inner.some(prints)) return [statement];
  const name = calls.uniqueName();
  const held = nameAt(statement, name);
  const hold: Native = (text, [list]) => (store(list).push(text), "");
  const holding = (printer: Statement): Statement => {
    const { start, end } = printer;
    const filter = calls.apply(printer, hold, { type: "BlockText", start, end }, [held]);
    return { type: "FilterBlock", start, end, filter, body: [printer] };
  };
  return [
    setting(statement, name, listAt(statement, [])),
    ...mapWithin(statement, (each) => [prints(each) ? holding(each) : each]),
    printing(statement, calls.apply(statement, printed, held)),
  ];
}

function listAt({ start, end }: Statement, items: Expression[]): Expression {
  return { type: "List", start, end, items };
}

function namesIn(node: Node, type: "Name" | "NameTarget"): string[] {
  return node.type === type ? [node.name] : children(node).flatMap((child) => namesIn(child, type));
}

function assignedBy(statement: Statement): string[] {
  return statement.type === "Assign" || statement.type === "AssignBlock" ? namesIn(statement.target, "NameTarget") : [];
}

/** Adds to `found` the names that may be read before this pass has set them, and gives those that it surely sets. */
function readEarly(body: Body, before: ReadonlySet<string>, found: Set<string>): Set<string> {
  const known = new Set(before);
  const read = (node: Node) => namesIn(node, "Name").forEach((name) => known.has(name) || found.add(name));
  for (const statement of body) {
    if (statement.type === "If") {
      for (const { test } of statement.arms) read(test);
      const bodies = [...statement.arms.map((arm) => arm.body), statement.otherwise ?? []];
      const [first = [], ...others] = bodies.map((each) => readEarly(each, known, found));
      for (const name of first) if (others.every((other) => other.has(name))) known.add(name);
    } else {
      read(statement);
      for (const name of assignedBy(statement)) known.add(name);
    }
  }
  return known;
}

/** What one pass sets, the next still sees. Python starts each pass afresh. */
function withLastingVariables(loop: For, calls: Calls): Statement {
  const early = new Set<string>();
  readEarly(loop.body, new Set(namesIn(loop.target, "NameTarget")), early);
  const names = [...new Set(loop.body.flatMap(within).flatMap(assignedBy))].filter((name) => early.has(name));
  if (names.length === 0) return loop;
  const kept = calls.uniqueName();
  const recalled = names.map((name, index) =>
    setting(
      loop,
      name,
      calls.apply(loop, (list) => or(store(list)[index], null), nameAt(loop, kept)),
    ),
  );
  const keeping = (at: Statement, name: string): Statement => {
    const keep: Native = (list, [value = null]) => ((store(list)[names.indexOf(name)] = value), list);
    return setting(at, calls.uniqueName(), calls.apply(at, keep, nameAt(at, kept), [nameAt(at, name)]));
  };
  const body = loop.body.flatMap((statement) =>
    mapWithin(statement, (each) => [
      each,
      ...assignedBy(each).flatMap((name) => (names.includes(name) ? keeping(each, name) : [])),
    ]),
  );
  const { start, end } = loop;
  const value = listAt(
    loop,
    names.map((name) => nameAt(loop, name)),
  );
  const bindings = [{ target: { type: "NameTarget", name: kept, start, end } as const, value }];
  return { type: "With", start, end, bindings, body: [{ ...loop, body: [...recalled, ...body] }] };
}
