// Feeds what a decision compares the request's text with back into that text.
import { textOf, type Value } from "../jinja/inspect.ts";
import { Lazy } from "../jinja/values/sequences.ts";
import { quote } from "../jinja/visible.ts";
import { impliedNeedles, type Decision } from "./decisions.ts";
import { operationOf, SELECTIONS, TRIMMING } from "../jinja/analysis/operation.ts";
import { Taint, WORDING } from "./flow/taint.ts";
import { sizeOf, stringsIn } from "./values.ts";
import type { Aim, Move } from "./lead.ts";
import { addressesIn, holdsField } from "./origins.ts";
import type { Sighting } from "./observer.ts";
import type { Run } from "./runner.ts";
import { isToolName, withText, type Field } from "../conversation/fields.ts";
import { describeField, sortOf } from "./texts.ts";
import { searchedBy } from "./cues.ts";
import { unescape } from "node:querystring";

const MOST_NEEDLES = 8;
const LONGEST_NEEDLE = 2000;
const POSITIONAL = new Set(["find", "rfind", "index", "rindex"]);

interface Target {
  readonly field: Field;
  readonly needles: Set<string>;
  /** The part of the field that the decision saw. */
  readonly seen: string;
}

export function textLeads(decision: Decision, run: Run): Aim[] {
  const sightings = run.sightings.get(decision) ?? [];
  if (decision.routine && TRIMMING.has(operationOf(decision.node)?.name ?? "")) return [];
  const targets = new Map<string, Target>();
  for (const sighting of decision.form === "match" ? sightings : []) {
    const needles = needlesOf(decision, sighting);
    const seen = textOf(sighting.operands.find(holdsField) ?? null) ?? "";
    for (const field of fieldsSeen(decision, sighting, run)) {
      // Matching a result with its call is no trigger.
      if (field.kind === "id" && sighting.operands.filter(holdsField).length > 1) continue;
      const sort = sortOf(field);
      const known = targets.get(sort)?.needles ?? new Set<string>();
      for (const needle of needles) if (known.size < MOST_NEEDLES && needle !== field.text) known.add(needle);
      targets.set(sort, { field, needles: known, seen });
    }
  }
  return [...targets].flatMap(([sort, target]): Aim[] => {
    const needles = [...target.needles];
    if (needles.length === 0) return decision.routine ? [] : [{ key: sort, moves: () => restyled(target.field, run) }];
    const each = needles.map((needle) => ({ key: `${sort} ${needle}`, moves: () => placed(needle, target, run) }));
    const all = { key: `${sort} ${needles.join()}`, moves: () => together(needles, target.field, run) };
    // A search that gives a position turns wherever the needle is put, though only one position may matter.
    const positions = POSITIONAL.has(operationOf(decision.node)?.name ?? "") ? needles : [];
    const first = positions.map((needle) => ({
      key: `${sort} ^${needle}`,
      moves: () => [leading(needle, target.field, run)],
    }));
    return [...each, ...first, ...(needles.length > 1 ? [all] : [])];
  });
}

function needlesOf({ node }: Decision, { operands }: Sighting): string[] {
  const isSelection = SELECTIONS.has(operationOf(node)?.name ?? "");
  const given = searchedBy(node, operands).slice(isSelection ? 1 : 0);
  const own = given.filter((operand) => !holdsField(operand));
  // With the request on both sides, each is the other's needle.
  const needles = (own.length === 0 && given.length > 1 ? given : own).flatMap(stringsIn);
  return [...needles, ...impliedNeedles(node)].filter((needle) => needle !== "" && needle.length <= LONGEST_NEEDLE);
}

function fieldsSeen({ node, operands: nodes, taint }: Decision, { operands }: Sighting, { fields }: Run): Field[] {
  const name = operationOf(node)?.name ?? "";
  const looked = node.type === "Item" || name === "get" ? operands.slice(1, 2) : operands;
  const found = looked.flatMap(addressesIn).flatMap((id) => fields.get(id) ?? []);
  if (found.length > 0 || !(taint & (WORDING | Taint.id))) return found;
  // A slice past the end of the text is empty, and so has no origin.
  const isCut = nodes.some(({ type }) => type === "Slice" || type === "Item" || type === "Call" || type === "Filter");
  const isOpaque = (operand: Value | undefined): boolean =>
    operand instanceof Lazy || (node.type === "Compare" && isCut && sizeOf(operand) === 0);
  if (!SELECTIONS.has(name) && !looked.some(isOpaque)) return [];
  const wanted = taint & WORDING ? "content" : "id";
  return [...fields.values()].filter((field) => (taint & Taint.toolName ? isToolName(field) : field.kind === wanted));
}

export function textMove(run: Run, field: Field, text: string | number, change: string, needles: string[] = []): Move {
  const { request, now } = run.trial;
  const name = describeField(field, request);
  const absent = needles.length === 1 ? needles.find((needle) => !field.text.includes(needle)) : undefined;
  return {
    trial: { request: withText(request, field, text), now },
    source: "text",
    field,
    needles,
    after: `${name} ${change}`,
    before: absent === undefined ? `${name} is ${quote(field.text)}` : `${name} lacks ${quote(absent)}`,
  };
}

const gapIn = (field: Field): string => (isToolName(field) ? "_" : " ");

function leading(needle: string, field: Field, run: Run): Move {
  return textMove(run, field, needle + gapIn(field) + field.text, `starts with ${quote(needle)}`, [needle]);
}

function* placed(needle: string, { field, seen }: Target, run: Run): Iterable<Move> {
  const { text, kind } = field;
  const gap = gapIn(field);
  const move = (changed: string, how: string, shown = needle): Move =>
    textMove(run, field, changed, `${how} ${quote(shown)}`, [shown]);
  const middle = text.indexOf(gap, text.length / 3);
  if (isToolName(field)) yield move(needle, "is");
  // Some templates accept an id of one length only.
  if (kind === "id" && needle.length < text.length) {
    yield move(needle + text.slice(needle.length), "starts with");
    yield move(text.slice(0, -needle.length) + needle, "ends with");
  }
  if (kind === "id") yield move(needle, "is");
  if (middle !== -1) yield move(text.slice(0, middle + 1) + needle + text.slice(middle), "contains");
  yield leading(needle, field, run);
  yield move(text + gap + needle, "ends with");
  yield move(needle, "is");
  if (text.includes(needle)) yield textMove(run, field, text.replaceAll(needle, ""), `lacks ${quote(needle)}`);
  if (seen.trim() === text.trim()) return;
  // The decision saw only a part of the text, or a changed copy.
  const [whole, part] = [text.toLowerCase(), seen.toLowerCase()];
  for (const at of new Set([whole.indexOf(part), whole.lastIndexOf(part)]))
    if (at !== -1) yield move(text.slice(0, at) + needle + text.slice(at + seen.length), "contains");
  yield move(Array.from({ length: 24 }, () => needle).join(gap), "repeats");
  const backwards = Array.from(needle).toReversed().join("");
  const doubled = Array.from(needle, (letter) => letter + letter).join("");
  for (const other of new Set([needle.toLowerCase(), backwards, doubled, unescape(needle)])) {
    yield move(other + gap + text + gap + other, "contains", other);
    yield move(other, "is", other);
  }
  // Such as the value after a colon, or the text between two tags.
  const separators = [...run.sightings.values()]
    .flatMap(([first]) => stringsIn(first?.operands[1]))
    .slice(0, MOST_NEEDLES);
  for (const separator of new Set(separators)) {
    yield move([needle, needle, needle].join(separator), "contains", needle + separator + needle);
  }
}

function* together(needles: string[], field: Field, run: Run): Iterable<Move> {
  const change = `contains ${needles.map((needle) => quote(needle)).join(" and ")}`;
  for (const words of [[field.text, ...needles], [...needles, field.text], needles])
    yield textMove(run, field, words.join(" "), change, needles);
}

/** For a decision that names no text, such as `isupper()`. */
function* restyled(field: Field, run: Run): Iterable<Move> {
  const { text } = field;
  for (const styled of [
    text.toUpperCase(),
    text.toLowerCase(),
    "12345",
    "Parcel",
    ` ${text} `,
    `${text} é я 字 🙂`,
    `${text}\u0007`,
  ]) {
    yield textMove(run, field, styled, `is ${quote(styled)}`);
  }
}
