// Changes to the shape of a request (its roles, keys, types and variables) that its conditions ask about.
import type { Run, Runner, Trial } from "./runner.ts";
import type { Edit, Lead, Move } from "./lead.ts";
import { textPart } from "../conversation/builders.ts";
import { requestProblem, type ChatRequest } from "../chat/request.ts";
import { textOf, toJson, type Value } from "../jinja/inspect.ts";
import { Float, isJsonArray, isJsonObject, type Json, type JsonPath } from "../jinja/json.ts";
import type { Expression, Node } from "../jinja/syntax/ast.ts";
import { Dict } from "../jinja/values/dict.ts";
import { operandsOf, operationOf, SELECTIONS } from "../jinja/analysis/operation.ts";
import { membersOf, numbersIn } from "./values.ts";
import { fieldName, valueAt, withValue } from "../conversation/paths.ts";
import { isAbsent, Paths } from "./paths.ts";
import { DOCUMENT, TOOL, TOOL_CALL } from "../conversation/samples.ts";
import { stringifyJson } from "../chat/json.ts";
import { addressOf } from "../conversation/fields.ts";

const MOST_LEADS = 3000;
const MOST_VALUES = 12;
const LONGEST_LIST = 64;
const ASKING = new Set(["length", "defined", "undefined", "default", "items", "dictsort", "keys", "values"]);
const TEXT = "sample";
const PART = textPart(TEXT);
const SCHEMA = { type: "string", description: TEXT };
const PRESENT: readonly Json[] = [
  TEXT,
  true,
  false,
  [TEXT, "other"],
  SCHEMA,
  [SCHEMA, { type: "integer" }],
  { inner: SCHEMA },
  2,
  null,
];
const OF_TYPE: Readonly<Record<string, readonly Json[]>> = {
  string: [TEXT, [PART], SCHEMA, 2],
  mapping: [SCHEMA, PART, TEXT, [SCHEMA]],
  iterable: [[TEXT, "other"], [PART], [SCHEMA], 2, null],
  sequence: [[TEXT, "other"], [PART], [SCHEMA], 2, null],
  number: [2, TEXT],
  integer: [2, TEXT],
  float: [new Float(0.5), TEXT],
  boolean: [true, false, TEXT],
  true: [true, false],
  false: [true, false],
  none: [null, TEXT],
};
const USUAL: Readonly<Record<string, readonly Json[]>> = {
  tools: [[TOOL]],
  documents: [[DOCUMENT]],
  tool_calls: [[TOOL_CALL]],
  add_generation_prompt: [true, false],
};

export function edited({ request, now }: Trial, { path, value }: Edit): Trial | undefined {
  const changed = withValue(request, path, value);
  return requestProblem(changed) === undefined ? { request: changed, now } : undefined;
}

function shapeMove(from: Trial, edit: Edit): Move[] {
  const trial = edited(from, edit);
  const describe = (value: Json | undefined): string =>
    `${fieldName(edit.path)} is ${value === undefined ? "absent" : stringifyJson(value)}`;
  const [after, before] = [describe(edit.value), describe(valueAt(from.request, edit.path))];
  return trial ? [{ trial, source: "shape", edit, after, before }] : [];
}

const known = new WeakMap<Run, Lead[]>();

export function shapeLeads(runner: Runner, run: Run): Lead[] {
  const leads = known.get(run) ?? leadsIn(runner, run.trial);
  known.set(run, leads);
  return leads;
}

function leadsIn(runner: Runner, trial: Trial): Lead[] {
  const request = runner.requestOf(trial);
  const tests = new Set(runner.template.jinja.branches.map(({ test }) => `${test.start} ${test.end}`));
  const paths = new Paths(request, runner.flow.graph.inputs);
  const leads = new Map<string, Lead>();
  const latest = new Map<Node, Value>();
  const valueOf = (node: Node): Value | undefined => latest.get(node);
  const inspect = (node: Expression, value: Value): undefined => {
    latest.set(node, value);
    if (node.type === "Constant" || leads.size >= MOST_LEADS) return;
    const suggest = (path: JsonPath | undefined, values: () => readonly (Json | undefined)[], aim = ""): void => {
      const key = path && `${node.start} ${node.end} ${addressOf({ path })} ${aim}`;
      if (!key || leads.has(key)) return;
      const edits = [...values().map((each) => ({ path, value: each })), ...hoisted(path, request)];
      leads.set(key, { node, key, moves: () => edits.flatMap((edit) => shapeMove(trial, edit)) });
    };
    const ask = (subject: Value | undefined): void => {
      const path = paths.of(subject);
      suggest(path, () => opposites(path ?? [], request));
    };
    paths.note(node, value, valueOf);
    const operands = operandsOf(node).map(valueOf);
    const [first] = operands;
    const name = operationOf(node)?.name ?? "";
    if (isAbsent(value) || tests.has(`${node.start} ${node.end}`)) ask(value);
    if (name === "get" && first instanceof Dict) {
      const path = paths.of(first)?.concat(textOf(operands[1] ?? null) ?? "");
      suggest(path, () => opposites(path ?? [], request));
    }
    if (node.type === "Logical" || node.type === "Not") operands.forEach(ask);
    if (ASKING.has(name)) ask(first);
    if (node.type === "Test" && Object.hasOwn(OF_TYPE, name)) suggest(paths.of(first), () => OF_TYPE[name] ?? []);
    else if (SELECTIONS.has(name) && name.endsWith("attr")) {
      const item = paths.of(membersOf(first).at(-1));
      const steps = textOf(operands[1] ?? null)?.split(".") ?? [];
      suggest(item && [...item, ...steps], () => (operands[3] === undefined ? PRESENT : comparands(operands[3])));
    } else if (node.type === "Compare" || node.type === "Test" || name === "startswith" || name === "endswith") {
      const membership = node.type === "Compare" && node.rest[0]?.operator.endsWith("in");
      for (const [index, operand] of operands.entries()) {
        const other = operands[index === 0 ? 1 : 0];
        if (other === undefined) continue;
        const path = paths.of(operand);
        const key = textOf(other);
        if (!path) {
          const measured = operationOf(operandsOf(node)[index] ?? node);
          const list = measured?.name === "length" ? paths.of(valueOf(measured.subject)) : undefined;
          suggest(list, () => resized(valueAt(request, list ?? []), numbersIn(other)));
        } else if (!membership || index === 0) suggest(path, () => comparands(other), key);
        else if (operand instanceof Dict && key !== undefined)
          suggest([...path, key], () => opposites([...path, key], request));
        else suggest(path, () => comparands(other).flatMap((item) => [[item], item, []]), key);
      }
    }
  };
  runner.watch(trial, inspect);
  return [...leads.values()];
}

/** Some templates also take a tool or a call with the members of its `function` at the top. */
function hoisted(path: JsonPath, request: ChatRequest): Edit[] {
  const [outer, inner] = [valueAt(request, path.slice(0, -1)), valueAt(request, path)];
  if (path.at(-1) !== "function" || !isJsonObject(outer) || !isJsonObject(inner)) return [];
  const { function: _, ...rest } = outer;
  return [{ path: path.slice(0, -1), value: { ...rest, ...inner } }];
}

/** Values that are equal to this one, or just beside it. */
function comparands(value: Value): Json[] {
  const members = membersOf(value).slice(0, MOST_VALUES).map(toJson);
  const near = numbersIn(value)
    .slice(0, 1)
    .flatMap((number) => [number + 1, number - 1]);
  return [...members.filter((member) => member !== undefined), ...near, "other"];
}

function opposites(path: JsonPath, request: ChatRequest): readonly (Json | undefined)[] {
  const current = valueAt(request, path);
  const name = String(path.at(-1));
  const usual = Object.hasOwn(USUAL, name) ? USUAL[name] : undefined;
  if (current == null || current === "") return usual ?? PRESENT;
  if (typeof current === "boolean") return [!current, undefined];
  if (isJsonArray(current)) return [[], undefined, [...current, ...current.slice(-1)]];
  return isJsonObject(current)
    ? [{}, undefined, { ...current, other: Object.values(current)[0] ?? TEXT }]
    : ["", undefined, null];
}

function resized(current: Json | undefined, bounds: number[]): Json[] {
  const lengths = bounds
    .flatMap((bound) => [bound, bound + 1])
    .filter((length) => length >= 0 && length <= LONGEST_LIST);
  if (typeof current === "string") return lengths.map((length) => current.padEnd(length, "x").slice(0, length));
  if (!isJsonArray(current)) return [];
  return lengths.map((length) => Array.from({ length }, (_, index) => current[index % current.length] ?? TEXT));
}
