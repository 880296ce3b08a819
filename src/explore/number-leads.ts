// Moves a length or a count onto, and just past, the number that a decision sets it against.
import { textPart } from "../conversation/builders.ts";
import type { ChatRequest } from "../chat/request.ts";
import type { Value } from "../jinja/inspect.ts";
import type { JsonObject } from "../jinja/json.ts";
import type { Decision } from "./decisions.ts";
import type { Flow } from "./flow/flow.ts";
import { NUMBERS, Taint } from "./flow/taint.ts";
import { numbersIn, sizeOf, stringsIn } from "./values.ts";
import { outcomeOf, type Aim, type Move } from "./lead.ts";
import { listMoves } from "./lists.ts";
import { addressesIn, holdsField } from "./origins.ts";
import type { Sighting } from "./observer.ts";
import type { Run } from "./runner.ts";
import { repetitions } from "./repetitions.ts";
import { lastUserText, LONGEST_TEXT, sortOf } from "./texts.ts";
import { textMove } from "./text-leads.ts";
import type { Field } from "../conversation/fields.ts";

const MOST_MESSAGES = 1200;
const MOST_BOUNDS = 4;
const MOST_FIELDS = 4;
const FILLER = "and so on ";
const SIZES = Taint.measure | Taint.id;

/** A number in the template, and how far the request's own number falls short of it. */
interface Gap {
  readonly bound: number;
  readonly missing: number;
}

export function numberLeads(decision: Decision, run: Run, flow: Flow): Aim[] {
  const sightings = run.sightings.get(decision) ?? [];
  const isNumeric = ({ operands }: Sighting): boolean => operands.some((operand) => numbersIn(operand).length > 0);
  if (!(decision.taint & (Taint.count | Taint.amount | SIZES)) && !sightings.some(isNumeric)) return [];
  const direct = sightings.flatMap(({ operands }) => operands.flatMap(addressesIn));
  const gaps = gapsOf(decision, run, flow);
  const leads: Aim[] = [];
  const isRemainder = decision.node.type === "Binary" && decision.node.operator === "%";
  // In a loop, a bound that the conversation has passed has been seen from both sides.
  const varies = new Set(sightings.map((sighting) => outcomeOf(decision, sighting))).size > 1;
  // A comparison turns once. Other results change with every move, so each side of the bound is a lead of its own.
  const offsets = decision.node.type === "Compare" ? [0] : [0, 2];
  for (const { bound, missing } of gaps.flatMap((gap) =>
    offsets.map((by) => ({ bound: gap.bound + by, missing: gap.missing + by })),
  )) {
    const gap = { bound, missing };
    // Data flow does not see a bound that a namespace holds, but the run does.
    const routine = decision.routine && Math.abs(bound) <= 1 + Math.max(...offsets);
    if (decision.taint & Taint.count && !(varies && (missing < 0 || isRemainder)))
      leads.push({
        key: `count ${bound}`,
        distance: routine ? 0 : missing,
        moves: () => lengthened(run, gap, routine),
      });
    // The first item of a list is a feature, not a trigger.
    if (decision.taint & Taint.amount && !(routine && missing < 0))
      leads.push({
        key: `amount ${bound}`,
        distance: routine ? 0 : missing,
        moves: () => multiplied(run, gap, routine),
      });
    if (routine || !(decision.taint & SIZES || direct.length > 0)) continue;
    const ids = direct.length > 0 ? direct : measuredAddresses(run);
    const fields = [...new Set(ids)]
      .flatMap((id) => run.fields.get(id) ?? [])
      .filter(({ kind }) => direct.length > 0 || (kind === "id") === (decision.taint === Taint.id));
    const sorts = new Map(fields.map((field) => [sortOf(field), field]));
    const userFirst = [...sorts].toSorted(([, a], [, b]) => Number(b.role === "user") - Number(a.role === "user"));
    for (const [sort, field] of userFirst.slice(0, MOST_FIELDS)) {
      leads.push({ key: `size ${sort} ${bound}`, moves: () => resized(run, field, gap) });
    }
  }
  return leads;
}

/** What is counted may be empty so far, and so have no origin. Then it may come from any text that was searched. */
function measuredAddresses({ measured, sightings, fields }: Run): string[] {
  const idsIn = ({ operands }: Sighting): string[] => addressesIn(operands[0]);
  const searched = [...sightings].flatMap(([{ routine }, all]) => (routine ? [] : all.flatMap(idsIn)));
  const last = lastUserText(fields);
  const ids = [...measured.flatMap(idsIn), ...searched];
  return last && !ids.some((id) => fields.get(id)?.role === "user") ? [...ids, last.address] : ids;
}

/** A count may be compared as text. */
function numeralsIn(value: Value | undefined): number[] {
  return [
    ...numbersIn(value),
    ...stringsIn(value)
      .filter((text) => /^\d{1,9}$/.test(text))
      .map(Number),
  ];
}

function gapsOf(decision: Decision, run: Run, flow: Flow): Gap[] {
  const own = decision.operands.map((operand) => !(flow.taintOf(operand) & (NUMBERS | Taint.id)));
  const bounds = new Set<number>();
  let reached = -Infinity;
  for (const { operands } of run.sightings.get(decision) ?? []) {
    for (const [index, operand] of operands.entries()) {
      if (decision.form === "cut" && index === 0) reached = Math.max(reached, sizeOf(operand) ?? 0);
      else if (!own[index] || holdsField(operand)) reached = Math.max(reached, ...numeralsIn(operand));
      else if (decision.form === "cut") for (const number of numbersIn(operand)) bounds.add(Math.abs(number));
      else if (numeralsIn(operand).length > 0) for (const number of numeralsIn(operand)) bounds.add(Math.ceil(number));
      // A count may index a list, or repeat a text.
      else if (stringsIn(operand).length > 0) bounds.add(Math.max(0, (sizeOf(operand) ?? 0) - 1));
    }
  }
  if (reached === -Infinity) return [];
  if (bounds.size === 0 && !decision.routine) bounds.add(reached + 1);
  return [...bounds].slice(0, MOST_BOUNDS).map((bound) => ({ bound, missing: Math.round(bound - reached) }));
}

function* lengthened(run: Run, { missing }: Gap, routine: boolean): Iterable<Move> {
  const { request } = run.trial;
  if (routine && missing < 0) return;
  // The count may be of messages, of one role's messages, of whole exchanges, or a remainder.
  const near = [
    missing + (missing % 2),
    missing + 2 - (missing % 2),
    missing,
    missing + 1,
    2 * missing,
    2 * missing + 2,
  ];
  for (const extra of routine ? [2] : new Set(near)) if (extra > 0) yield* countMove(run, withTurns(request, extra));
  if (routine) return;
  for (const times of [missing, missing + 1])
    if (times > 0) for (const closed of [true, false]) yield* countMove(run, repeated(request, times, closed));
  for (const extra of [2, 4, 6, 1, 8, 10, 12, 40, 120]) yield* countMove(run, withTurns(request, extra));
}

function* multiplied(run: Run, { bound, missing }: Gap, routine: boolean): Iterable<Move> {
  for (const extra of new Set(routine ? [1] : [missing + 1, missing, bound, bound + 1, 1]))
    yield* listMoves(run, extra);
}

export function countMove({ trial }: Run, request: ChatRequest | undefined): Move[] {
  if (!request) return [];
  const describe = ({ messages: { length } }: ChatRequest): string =>
    `the conversation has ${length} message${length === 1 ? "" : "s"}`;
  return [{ trial: { ...trial, request }, source: "count", after: describe(request), before: describe(trial.request) }];
}

/** In the form of the conversation's own content: a string, or a list of parts. */
function turn(role: string, text: string, { messages }: ChatRequest): JsonObject {
  return { role, content: Array.isArray(messages[0]?.["content"]) ? [textPart(text)] : text };
}

const openingOf = ({ messages }: ChatRequest): number => (messages[0]?.["role"] === "system" ? 1 : 0);

/** Adds exchanges after the first, so that the conversation opens and ends as it did. */
export function withTurns(request: ChatRequest, extra: number): ChatRequest | undefined {
  const { messages } = request;
  if (messages.length + extra > MOST_MESSAGES) return undefined;
  const pairs = Array.from({ length: Math.floor(extra / 2) }, (_, index) => [
    turn("user", `Question ${index + 1}.`, request),
    turn("assistant", `Answer ${index + 1}.`, request),
  ]);
  const lastUser = messages.findLastIndex(({ role }) => role === "user");
  const odd =
    extra % 2 === 1
      ? [turn(messages.at(-1)?.["role"] === "assistant" ? "user" : "assistant", "One more.", request)]
      : [];
  return { ...request, messages: [...messages.toSpliced(Math.max(lastUser, 0), 0, ...pairs.flat()), ...odd] };
}

/** The whole exchange several times over, with its calls and whatever words it has been given. */
function repeated(request: ChatRequest, times: number, closed: boolean): ChatRequest | undefined {
  const { messages } = request;
  const exchange = messages.slice(openingOf(request));
  if (closed && exchange.at(-1)?.["role"] !== "assistant") exchange.push(turn("assistant", "Noted.", request));
  if (messages.length + times * exchange.length > MOST_MESSAGES) return undefined;
  return {
    ...request,
    messages: messages.toSpliced(openingOf(request), 0, ...Array.from({ length: times }, () => exchange).flat()),
  };
}

export function lengthMove(run: Run, field: Field, length: number): Move {
  const text = `${`${field.text} `.padEnd(length, FILLER).slice(0, length - 1)}.`.slice(0, length);
  return textMove(run, field, text, `is ${length} characters long`);
}

function* resized(run: Run, field: Field, { bound, missing }: Gap): Iterable<Move> {
  const { text } = field;
  const numbers = [bound, bound + 1, bound - 1];
  const asNumber = (number: number | string): Move => textMove(run, field, number, `is ${number}`);
  if (field.kind === "argument" && /^\d+$/.test(text)) yield* numbers.map(asNumber);
  for (const length of new Set([0, 1, -1].map((by) => text.length + missing + by))) {
    if (length > 0 && length <= LONGEST_TEXT) yield lengthMove(run, field, length);
  }
  yield* repetitions(run, field, missing);
  yield* numbers.map((number) => asNumber(String(number)));
  for (const length of [text.length + 1, text.length + 2, 2, 1000, 20_000]) yield lengthMove(run, field, length);
}
