// How much a decision's consequences matter, given what it waits for.
import { contains, type Decision } from "../../../explore/decisions.ts";
import { markersOf } from "../../../conversation/markers.ts";
import type { Cue, CueKind } from "../../../explore/cues.ts";
import { hidesWords, isPhrase, isRole, isSentence, namesRole, wordsOf } from "../../../explore/effect/words.ts";
import type { Flow } from "../../../explore/flow/flow.ts";
import { Taint } from "../../../explore/flow/taint.ts";
import { operationOf } from "../../../jinja/analysis/operation.ts";
import { GAP, type Passage } from "../../../jinja/analysis/passages.ts";
import { conditionsIn, conjunctsOf, reachable, resolved, sourcesOf } from "../../../jinja/analysis/terms.ts";
import type { Consequence } from "./consequences.ts";

export interface Verdict {
  /** `formatting` is proved: no word and none of the request's text depends on the decision. */
  readonly weight: "high" | "medium" | "formatting";
  /** The consequence that it rests on, and the passages in that one that matter. */
  readonly consequence?: Consequence;
  readonly passages: readonly Passage[];
}

/** No format has an honest use for these. */
const PLAIN: ReadonlySet<CueKind> = new Set(["words", "measure", "count", "clock"]);
const FEWEST_DIGITS = 5;
const FORMATTING: Verdict = { weight: "formatting", passages: [] };

export function verdictOn(
  decision: Decision,
  cue: Cue,
  all: readonly Consequence[],
  flow: Flow,
  source: string,
): Verdict {
  const isPlain = PLAIN.has(cue.kind);
  if (cue.kind === "keyword" || cue.kind === "escape") return FORMATTING;
  const live = all.filter((consequence) => !isDead(consequence));
  const adding = (among: readonly Consequence[], test: (passage: Passage, within: Consequence) => boolean) =>
    among
      .map((consequence) => ({ consequence, passages: consequence.passages.filter((each) => test(each, consequence)) }))
      .find(({ passages }) => passages.length > 0);
  const isNew = (passage: Passage, { instead }: Consequence): boolean => {
    const known = new Set([...instead.map(({ text }) => text), ...(isPlain ? [] : cue.needles)].flatMap(wordsOf));
    const words = wordsOf(passage.text).filter((word) => !known.has(word) && (isPlain || !isRole(word)));
    const hides = hidesWords(markersOf(passage.text), source) || (isPlain && markersOf(passage.text).some(namesRole));
    return hides || words.some((word) => /\D/.test(word)) || words.join("").length >= FEWEST_DIGITS;
  };
  const present = (consequence: Consequence): boolean | undefined => findsNeedle(decision, consequence);
  if ((cue.kind === "marker" || cue.kind === "switch") && isOwnMarker(cue, flow)) {
    // A default that is written unless the message brings its own is prose, and is listed as that.
    const isDefault = adding(
      all.filter((each) => present(each) === false),
      ({ text }) => (cue.kind === "marker" ? isPhrase(text) : cue.needles.includes(text.trim())),
    );
    const doesMore = all.some((each) => present(each) === true && (each.said.length > 0 || adding([each], isNew)));
    if (isDefault && !doesMore && !all.some(({ holds }) => holds === undefined)) return FORMATTING;
  }
  const isAsked = (each: Consequence): boolean =>
    cue.kind === "label" ? isAround(decision, each) : present(each) === true && !isAboutSystem(decision, flow);
  const words = isPlain
    ? adding(live, isNew)
    : adding(
        cue.needles.length > 0 ? live.filter(isAsked) : [],
        (each, within) => isNew(each, within) && isSentence(each.text),
      );
  const moving = (among: readonly Consequence[]) =>
    among.find((each) => each.said.length > 0 && !onlyMarks(decision, cue, each));
  const moved = isPlain && moving(live);
  // What comes first is the cause. Once the request's text is changed, all that reads it may follow.
  if (words && !(moved && live.indexOf(moved) < live.indexOf(words.consequence) && isAround(decision, moved)))
    return { weight: "high", ...words };
  if (moved) return { weight: "high", consequence: moved, passages: [] };
  // A switch is there to be typed, so even what it does to markers is of note. So is all that a plain word does.
  const isStrict = isPlain || cue.kind === "switch";
  const written = adding(all, isStrict ? ({ text }) => text.replaceAll(GAP, "").trim() !== "" : isNew);
  const isAlternation = cue.kind === "form" && decision.taint & (Taint.count | Taint.amount);
  const consequence =
    moving(all) ?? all.find(({ refuses, others }) => (refuses && !isAlternation) || (isStrict && others.length > 0));
  if (written) return { weight: "medium", ...written };
  return consequence ? { weight: "medium", consequence, passages: [] } : FORMATTING;
}

/** `{% if false %}` is a way to write a comment, on every engine. */
function isDead({ test, holds, conditions }: Consequence): boolean {
  const all = [...conditionsIn(conditions), ...(holds === undefined ? [] : [{ test, holds }])].flatMap(conjunctsOf);
  return all.some(
    ({ test: each, holds: is }) =>
      each.kind === "expression" && each.node.type === "Constant" && each.node.value === !is,
  );
}

/** Whether the consequence needs the decision to find what it looks for, or not to. Undefined if it is less direct. */
function findsNeedle({ node }: Decision, { test, holds }: Consequence): boolean | undefined {
  const own = (holds === undefined ? [] : conjunctsOf({ test, holds })).find((each) => {
    const value = resolved(each.test);
    return value.kind === "expression" && value.node === node;
  });
  const isNegative = node.type === "Compare" && /^(!=|not in)$/.test(node.rest[0]?.operator ?? "");
  return own && own.holds !== isNegative;
}

/** The decision is part of the test itself. */
function isAround({ node }: Decision, { test }: Consequence): boolean {
  return [test, resolved(test)].some((each) => each.kind === "expression" && contains(each.node, node));
}

function isOwnMarker({ needles }: Cue, flow: Flow): boolean {
  return needles.every((needle) => flow.writes(needle));
}

/** What it reads was picked out by the role `system`, whose text is the application's own. */
function isAboutSystem({ node }: Decision, flow: Flow): boolean {
  const terms = flow.graph.termsOf(node);
  const tests = terms.flatMap(({ conditions }) => conditionsIn(conditions).map(({ test }) => test));
  return [...reachable([...terms, ...tests], sourcesOf)].some((term) => flow.textOf(term) === "system");
}

/** It changes only the punctuation of a schema or a name, as the escaping of quotes does. */
function onlyMarks({ node, taint }: Decision, { kind }: Cue, { test }: Consequence): boolean {
  const isItself = test.kind === "expression" && test.node === node;
  return isItself && kind === "form" && !(taint & Taint.content) && operationOf(node)?.name === "replace";
}
