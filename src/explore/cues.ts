// What each decision waits for. A word in a message is one thing, and a marker of the template's format another.
import { CLASSIFIERS, operationOf, SELECTIONS } from "../jinja/analysis/operation.ts";
import { GAP } from "../jinja/analysis/passages.ts";
import {
  conditionsIn,
  conjunctsOf,
  isTurns,
  reachable,
  sourcesOf,
  type Condition,
  type Term,
} from "../jinja/analysis/terms.ts";
import type { Expression } from "../jinja/syntax/ast.ts";
import { contains, type Decision } from "./decisions.ts";
import { needleOf, wordsOf } from "./effect/words.ts";
import type { Flow } from "./flow/flow.ts";
import { isRequestWord, NUMBERS, SAID, Taint } from "./flow/taint.ts";
import { weighsWording } from "./flow/wholes.ts";
import { numbersIn } from "./values.ts";
import { identityOf } from "../jinja/analysis/identity.ts";

/**
 * - `words`, `measure`: what a message says, or a number made from that.
 * - `count`, `clock`: a number of things that no test would have, or the date.
 * - `label`: a tool's name or description, a parameter or an id.
 * - `switch`: such as `/no_think`, or a setting that the template itself writes, such as `Reasoning strength`.
 * - `marker`: such as `</think>`.
 * - `escape`: a marker that is replaced with a broken copy of itself, so that nobody can type it.
 * - `keyword`: a word of the request's own format, such as a schema's `items`.
 * - `form`: punctuation, a position, or one part of the request against another.
 */
export type CueKind =
  | "words"
  | "measure"
  | "count"
  | "clock"
  | "label"
  | "switch"
  | "marker"
  | "escape"
  | "keyword"
  | "form";

export interface Cue {
  readonly kind: CueKind;
  /** The template's own texts that it looks for. */
  readonly needles: readonly string[];
}

/** Templates tell the first few turns apart, and every other one. */
const LEAST_COUNT = 4;
const CONSTANT = /^(?:true|false|none|null)$/i;
const SCRAMBLING = new Set(["%", "*", "//", "/", "**"]);

const phraseOf = (text: string): string => wordsOf(text).join(" ").toLowerCase();

export function cuesOf(decisions: readonly Decision[], flow: Flow): Map<Decision, Cue> {
  const needles = new Map(decisions.map((decision) => [decision, needlesOf(decision, flow)]));
  const sought = new Set(
    [...needles.values()]
      .flat()
      .filter((needle) => /\S \S/.test(needle) && needleOf(needle) === "words")
      .map(phraseOf),
  );
  const settings = new Set(
    (sought.size === 0 ? [] : flow.printing.printed)
      .filter(
        ({ passage }) =>
          sought.has(phraseOf(passage.text)) && !decisions.some(({ node }) => contains(node, passage.range)),
      )
      .map(({ passage }) => phraseOf(passage.text)),
  );
  return new Map(
    [...needles].map(([decision, own]) => {
      const isSetting = decision.operands.some((operand) =>
        settings.has(phraseOf(flow.constants.textAt(operand) ?? "")),
      );
      return [decision, { kind: isSetting ? "switch" : kindOf(decision, own, flow), needles: own }];
    }),
  );
}

function needlesOf({ node, form, question, taint }: Decision, flow: Flow): string[] {
  if (question && form === "member") return [question.name];
  if (form !== "match" || taint === Taint.none) return [];
  // In a macro, some calls may be given only text of the template's own.
  const steered = flow.graph
    .termsOf(node)
    .filter(({ operands }) => operands.some((each) => flow.of(each) & (SAID | NUMBERS)));
  const own = steered.flatMap(({ operands }) => searchedBy(node, operands));
  const texts = flow.passages.within(own, (term) => !(flow.of(term) & SAID)).map(({ text }) => text);
  const isNumber = (text: string): boolean => /^\d{1,3}$/.test(text);
  return [...new Set([...(question ? [question.name] : []), ...texts.flatMap((text) => text.split(GAP))])].filter(
    (text) => text !== "" && !isNumber(text),
  );
}

/** Leaves out the names of attributes, tests and filters, and what a search is replaced with. */
export function searchedBy<Operand>(node: Expression, operands: readonly Operand[]): Operand[] {
  const name = operationOf(node)?.name ?? "";
  if (SELECTIONS.has(name)) return [...operands.slice(0, 1), ...operands.slice(name.endsWith("attr") ? 3 : 2)];
  return name === "map"
    ? operands.slice(2, 3)
    : operands.slice(0, name === "replace" || name === "get" ? 2 : undefined);
}

function kindOf(decision: Decision, needles: readonly string[], flow: Flow): CueKind {
  const { taint } = decision;
  if (taint & Taint.clock) return "clock";
  if (weighsWording(decision.node, flow) || printsOnlySome(decision, flow)) return "measure";
  if (isEscape(decision, needles, flow)) return "escape";
  const isText = (taint & (Taint.content | Taint.text)) !== 0 && !isAboutNames(decision, flow);
  const words = needles.filter((needle) => needleOf(needle) === "words");
  if (words.length > 0) {
    const isSchema = (!isText || (taint & Taint.label) !== 0) && words.every(isRequestWord);
    if (isSchema || isKeyTest(decision, flow)) return "keyword";
    return isText && !words.every((word) => CONSTANT.test(word)) ? "words" : "label";
  }
  const sorts = needles.map(needleOf);
  if (sorts.includes("switch")) return "switch";
  if (sorts.includes("marker")) return "marker";
  return numericKindOf(decision, needles, flow) ?? (isText && summarises(decision) ? "measure" : "form");
}

function numericKindOf({ taint, form, node }: Decision, needles: readonly string[], flow: Flow): CueKind | undefined {
  if (node.type === "Binary" && !SCRAMBLING.has(node.operator)) return undefined;
  const terms = flow.graph.termsOf(node);
  const numbers = terms.flatMap(({ operands }) => operands.flatMap((operand) => numbersIn(flow.constants.of(operand))));
  const largest = [...numbers, ...needles.map(Number)].reduce((most, each) => Math.max(most, Math.abs(each) || 0), 0);
  if (!(taint & Taint.measure))
    return taint & (Taint.count | Taint.amount) && largest >= LEAST_COUNT ? "count" : undefined;
  if (form === "cut" || largest < (node.type === "Binary" ? 2 : LEAST_COUNT)) return undefined;
  return measuresText(terms, flow) ? "measure" : "label";
}

/** It prints the first or the last few characters, lines or parts of what was said, so how much was said decides. */
function printsOnlySome({ node }: Decision, flow: Flow): boolean {
  if (node.type !== "Slice" || !(flow.taintOf(node.object) & (Taint.content | Taint.text | Taint.arguments)))
    return false;
  const [from = 0, to = 0] = [node.from, node.to].map((bound) => bound && numbersIn(flow.constants.at(bound))[0]);
  return (to > 1 || from < -1) && flow.graph.termsOf(node).some((term) => flow.printing.terms.has(term));
}

/** It says something about a whole text, such as whether it is all digits. */
function summarises({ node, operands }: Decision): boolean {
  const name = operationOf(node)?.name ?? "";
  return CLASSIFIERS.has(name) || /^(?:int|float|count)$/.test(name) || (node.type === "Test" && operands.length === 1);
}

function isEscape({ node }: Decision, needles: readonly string[], flow: Flow): boolean {
  if (operationOf(node)?.name !== "replace" || needles.length === 0) return false;
  const replacements = flow.graph.termsOf(node).flatMap(({ operands }) => operands[2] ?? []);
  if (replacements.some((term) => flow.of(term) & SAID)) return false;
  const texts = flow.passages.within(replacements).map(({ text }) => text.replaceAll(/[\s\p{Cf}]/gu, ""));
  const letters = (text: string): string => text.replaceAll(/\P{L}/gu, "");
  const own = new Set(["", ...needles.map(letters)]);
  if (needles.every((needle) => needleOf(needle) === "marker")) return texts.every((text) => own.has(letters(text)));
  return (
    needles.every((needle) => needleOf(needle) === "punctuation") &&
    texts.length > 0 &&
    texts.every((text) => needles.includes(text))
  );
}

/** It asks for the name of an argument or a parameter. */
function isAboutNames({ node, form, question }: Decision, flow: Flow): boolean {
  if (question) return !(question.holder & Taint.keyed);
  const holder = containerOf(node);
  return form === "keys" ? false : holder !== undefined && (flow.taintOf(holder) & Taint.arguments) !== 0;
}

const containerOf = (node: Expression): Expression | undefined =>
  node.type === "Compare" && node.rest[0]?.operator.endsWith("in") ? node.rest[0].operand : undefined;

/** Content may be a dict. `in` asks it for a key if it is known to be no text, or if the template reads that key. */
function isKeyTest({ node }: Decision, flow: Flow): boolean {
  const holder = containerOf(node);
  const key = node.type === "Compare" ? flow.constants.textAt(node.first) : undefined;
  if (!holder || key === undefined || !(flow.taintOf(holder) & (Taint.content | Taint.part))) return false;
  const holders = new Set(flow.graph.termsOf(holder).map((term) => identityOf(term)));
  // A part is asked for its type, and then for keys such as `image`.
  const keys = isRequestWord(key) && flow.taintOf(holder) & Taint.part ? [key, "type"] : [key];
  const reads = (term: Term): boolean =>
    term.kind === "expression" &&
    keys.includes(flow.keyOf(term) ?? "") &&
    holders.has(identityOf(term.operands[0] as Term));
  const isNoText = ({ test, holds }: Omit<Condition, "outer">): boolean =>
    test.kind === "expression" &&
    test.node.type === "Test" &&
    test.node.name === (holds ? "mapping" : "string") &&
    holders.has(identityOf(test.operands[0] as Term));
  const guards = flow.graph.termsOf(node).flatMap(({ conditions }) => conditionsIn(conditions).flatMap(conjunctsOf));
  return guards.some(isNoText) || flow.graph.terms.some(reads);
}

function measuresText(terms: readonly Term[], flow: Flow): boolean {
  const numbers = reachable(terms, (term) => sourcesOf(term).filter((source) => flow.of(source) & Taint.measure));
  const isText = (term: Term): boolean => (flow.of(term) & (Taint.content | Taint.text)) !== 0;
  return [...numbers].some(
    (term) =>
      term.operands.some(isText) ||
      ("conditions" in term && conditionsIn(term.conditions).some(({ test }) => isTurns(test) && isText(test))),
  );
}
