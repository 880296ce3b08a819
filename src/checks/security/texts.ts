// The template's own words, each with its conditions, and conversations that show them.
import { contains } from "../../explore/decisions.ts";
import { hidesWords, isSentence, wordsOf } from "../../explore/effect/words.ts";
import { reach, type Destination } from "../../explore/reach.ts";
import type { Run, Runner } from "../../explore/runner.ts";
import type { State } from "../../explore/search.ts";
import { edited } from "../../explore/shape-leads.ts";
import type { Passage } from "../../jinja/analysis/passages.ts";
import type { Printed, Requirement } from "../../jinja/analysis/printed.ts";
import { reachable, sourcesOf, type Term } from "../../jinja/analysis/terms.ts";
import type { Range } from "../../jinja/syntax/ast.ts";
import { MOST_PASSAGES, type Account } from "./account/account.ts";
import type { Witness } from "../finding.ts";
import { isMarker, markersOf } from "../../conversation/markers.ts";
import { append } from "../../jinja/multimap.ts";

/** A passage with words in it, however many calls of a macro print it. */
export interface OwnText {
  readonly passage: Passage;
  readonly ways: readonly (readonly Requirement[])[];
  /** It is behind a variable, an unknown key or role, or for another engine. */
  readonly isUnusual: boolean;
  /** It is unusual or a sentence, and no ordinary conversation gets it. */
  readonly isHidden: boolean;
}

/** More than these are listed all the same, with a witness only if one turned up. */
const MOST_SOUGHT = 12;

/** In the order of the source. */
export function ownTexts(runner: Runner, { influence }: Account, seeds: readonly Run[]): OwnText[] {
  const { source } = runner.template.jinja;
  const byPlace = new Map<string, Printed[]>();
  for (const { passage, ways } of runner.flow.printing.printed) {
    const key = `${passage.range.start} ${passage.text}`;
    const isBroken = isMarker(passage.text.replace(/(?<=^.)[\s\p{Cf}]/u, ""));
    if ((wordsOf(passage.text).length > 0 && !isBroken) || hidesWords(markersOf(passage.text), source))
      append(byPlace, key, { passage, ways });
  }
  const merged = [...byPlace.values()].map((all) => ({
    ...(all[0] as Printed),
    ways: all.flatMap(({ ways }) => ways),
  }));
  const sorted = merged.toSorted(
    ({ passage: a }, { passage: b }) => a.range.start - b.range.start || b.range.end - a.range.end,
  );
  // A template that needs a variable has had them all set.
  const isOrdinary = ({ trial }: Run): boolean => trial.request.chat_template_kwargs === undefined;
  let whole: Passage | undefined;
  return sorted.slice(0, MOST_PASSAGES).flatMap(({ passage, ways }) => {
    // The pieces of a text that is worked out from them say nothing more.
    const outer = whole && contains(whole.range, passage.range) ? whole.text : undefined;
    if (outer !== undefined && wordsOf(passage.text).every((word) => outer.includes(word))) return [];
    if (outer === undefined) whole = passage;
    const isUnusual = ways.some((way) => way.some(({ test }) => influence.isUnusual(test)));
    return {
      passage,
      ways,
      isUnusual,
      isHidden:
        (isUnusual || isSentence(passage.text)) && !seeds.some((seed) => isOrdinary(seed) && shows(seed, passage)),
    };
  });
}

const written = new WeakMap<Run, { range: Range; text: string }[]>();

/** Whether a render holds words of the passage. */
export function shows(run: Run, { range, text }: Passage): boolean {
  if ("refusal" in run.result) return false;
  const trace = run.result.value;
  const spans =
    written.get(run) ??
    trace.spans.flatMap(({ origin, start, end }) =>
      origin.kind === "input" ? [] : { range: origin.range, text: trace.text.slice(start, end) },
    );
  written.set(run, spans);
  return spans.some(
    (span) =>
      contains(range, span.range) &&
      span.text.trim() !== "" &&
      text.toLowerCase().includes(span.text.trim().toLowerCase()),
  );
}

export function witnessOf(runner: Runner, run: Run, effect: string, control?: Run): Witness {
  const conversationOf = ({ trial }: Run) => ({
    request: runner.requestOf(trial),
    ...(trial.now && { now: trial.now }),
  });
  return { ...conversationOf(run), effect, ...(control && { control: conversationOf(control) }) };
}

/** All the code that the tests are worked out from. */
export function guardsOf(tests: readonly Term[]): Range[] {
  return [
    ...new Set([...reachable(tests, sourcesOf)].flatMap((term) => (term.kind === "expression" ? term.node : []))),
  ];
}

function destinationOf(passage: Passage, requirements: readonly Requirement[]): Destination {
  const guards = guardsOf(requirements.map(({ test }) => test));
  return { guards: () => guards, isReachedBy: (run) => shows(run, passage) };
}

/** A conversation that gets the passage written, if there has been one or a change of shape finds one. */
export function runShowing(runner: Runner, seeds: readonly Run[], passage: Passage): Run | undefined {
  let found = runner.runs.find((run) => shows(run, passage));
  const ways = runner.flow.printing.printed.flatMap((each) => (each.passage === passage ? each.ways : []));
  if (!found) reach(runner, seeds, [destinationOf(passage, ways.flat())], ({ run }) => (found = run));
  return found;
}

export interface Showing {
  readonly byText: ReadonlyMap<OwnText, Run>;
  /** One conversation that shows the first of the texts, and as many of the others as it can. */
  readonly together: Run | undefined;
}

export function showAll(runner: Runner, seeds: readonly Run[], texts: readonly OwnText[]): Showing {
  const states = new Map<OwnText, State>();
  for (const text of texts.slice(0, MOST_SOUGHT)) {
    const isShown = [...states.values()].some(({ run }) => shows(run, text.passage));
    if (!isShown)
      reach(runner, seeds, [destinationOf(text.passage, text.ways.flat())], (state) => states.set(text, state));
  }
  const { runs } = runner;
  const byText = new Map(
    texts.flatMap((text) => {
      const run = states.get(text)?.run ?? runs.find((each) => shows(each, text.passage));
      return run ? [[text, run] as const] : [];
    }),
  );
  let [together] = byText.values();
  for (const [text, { steps }] of states) {
    const before = together;
    if (!before || runner.exhausted || shows(before, text.passage)) continue;
    const trial = steps.reduce((each, { move: { edit } }) => (edit && edited(each, edit)) ?? each, before.trial);
    const run = runner.run(trial);
    const keeps = ({ passage }: OwnText): boolean => shows(run, passage) || !shows(before, passage);
    if (shows(run, text.passage) && [...byText.keys()].every(keeps)) together = run;
  }
  return { byText, together };
}
