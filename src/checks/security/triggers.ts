// One finding for each thing in a request that steers the template.
import { codeAt, digestOf, listed, SHOWN, type Observation } from "./rule.ts";
import { causeOf, grouped, sourceOf, suspectsOf, type Suspect } from "./suspects.ts";
import { contains, type Decision } from "../../explore/decisions.ts";
import type { Run, Runner } from "../../explore/runner.ts";
import type { Contrast, Witnesses } from "../../explore/witnesses.ts";
import { GAP, type Passage } from "../../jinja/analysis/passages.ts";
import type { Requirement } from "../../jinja/analysis/printed.ts";
import type { Range } from "../../jinja/syntax/ast.ts";
import { MOST_PASSAGES, type Account } from "./account/account.ts";
import type { Consequence } from "./account/consequences.ts";
import type { Former } from "../finding.ts";
import { codeBehind, rangeOf, spelled } from "./account/conditions.ts";
import { conditionsIn, conjunctsOf, isTurns, type Evaluation } from "../../jinja/analysis/terms.ts";
import { Taint } from "../../explore/flow/taint.ts";
import { needleOf, wordsOf } from "../../explore/effect/words.ts";
import { linesOf } from "./former.ts";
import { runShowing, witnessOf } from "./texts.ts";
import { quote } from "../../jinja/visible.ts";
import { removalsOf, unsolvedRemovals } from "./removals.ts";

const RULES = ["content-trigger", "length-trigger", "date-trigger"];
const MOST_NAMED = 6;

export interface Trigger {
  readonly observation: Observation;
  readonly source: ReturnType<typeof sourceOf>;
  /** The template's own text that it shows as `high`. */
  readonly shown: readonly Passage[];
}

export function triggersOn(wanted: Trigger["source"], all: readonly Trigger[]): Observation[] {
  return all.flatMap(({ source, observation }) => (source === wanted ? observation : []));
}

export function triggersOf(runner: Runner, account: Account, witnesses: Witnesses): Trigger[] {
  const suspects = suspectsOf(runner, account, witnesses);
  const known = new Set(
    suspects.flatMap(({ contrast }) => (contrast?.high ? [contrast.source, causeOf(contrast)] : [])),
  );
  const found = grouped(suspects).map((group) => triggerOf(group, runner, account, witnesses.seeds));
  // A blind move that sets off a known trigger tells nothing more.
  const others = witnesses.unattributed.filter((contrast) => {
    const { from } = contrast.effect;
    const isShown = from && found.some(({ shown }) => shown.some(({ range }) => contains(range, from)));
    const isKnown = isShown || known.has(causeOf(contrast)) || (!from && known.has(contrast.source));
    known.add(causeOf(contrast));
    return !isKnown;
  });
  const removals = removalsOf(runner, account, witnesses.seeds);
  return [
    ...found,
    ...others.map((contrast) => unattributed(contrast, runner)),
    ...unsolvedRemovals(runner, account).map((test) => unsolved(test, runner)),
    ...removals.map(({ contrast, test }) => unattributed(contrast, runner, rangeOf(test))),
  ];
}

function triggerOf(group: readonly Suspect[], runner: Runner, account: Account, seeds: readonly Run[]): Trigger {
  const { source } = runner.template.jinja;
  const first = group[0] as Suspect;
  const { decision, contrast, high } = first;
  const consequences = [...new Set(group.flatMap((each) => account.consequences.of(each.decision)))];
  const hasWords = ({ text }: Passage): boolean => wordsOf(text).length > 0;
  const from = contrast?.high ? contrast.effect.from : undefined;
  const seen = from
    ? runner.flow.printing.printed.map(({ passage }) => passage).filter(({ range }) => contains(range, from))
    : [];
  const passages = [...new Set([...group.flatMap(({ verdict }) => verdict?.passages ?? []), ...seen])]
    .filter(hasWords)
    .slice(0, MOST_PASSAGES);
  const isWitnessed = contrast !== undefined && (high ? contrast.high : contrast.effect.weight !== "none");
  const { message, run } = isWitnessed
    ? witnessed(contrast, group, consequences, runner, account)
    : inferred(first, runner, account, seeds);
  const sites = [...new Set(group.map((each) => each.decision.site))].toSorted((a, b) => a.start - b.start);
  const tests = consequences.flatMap(({ test, conditions }) => [
    test,
    ...conditionsIn(conditions).map((each) => each.test),
  ]);
  const key = digestOf([
    sites.map((site) => codeAt(source, site)),
    codeBehind([...group.flatMap((each) => runner.flow.graph.termsOf(each.decision.node)), ...tests], source),
    consequences.map(({ holds, passages: own, refuses }) => [holds, refuses, own.map(({ text }) => text)]),
    codeBehind(
      consequences.flatMap(({ said, others }) => [...said, ...others]),
      source,
    ),
    from && codeAt(source, from),
  ]);
  const observation: Observation = {
    severity: high ? "high" : "medium",
    range: decision.site,
    others: [...sites.filter((site) => site !== decision.site), ...passages.map(({ range }) => range)],
    key,
    message: high ? message : message + alsoLooksFor(group, isWitnessed ? contrast.decisions : [decision]),
    ...(run && outcomeOf(runner, run, message, isWitnessed ? contrast.control : undefined)),
    ...(passages.length > 0 && { passages: listed(passages, source) }),
    since: 2,
    formerly: formerly(group, passages, runner),
  };
  return { source: sourceOf(decision, contrast), shown: high ? passages : [], observation };
}

function outcomeOf(runner: Runner, run: Run, message: string, control?: Run): Pick<Observation, "witness" | "request"> {
  return "value" in run.result
    ? { witness: witnessOf(runner, run, message, control) }
    : { request: runner.requestOf(run.trial) };
}

interface Told {
  readonly message: string;
  readonly run: Run | undefined;
}

function witnessed(
  contrast: Contrast,
  group: readonly Suspect[],
  all: readonly Consequence[],
  runner: Runner,
  account: Account,
): Told {
  const { trigger, effect, triggered, decisions } = contrast;
  const { from } = effect;
  const adds = (passage: Passage): boolean => from !== undefined && contains(passage.range, from);
  const consequence = all.findLast(({ passages }) => passages.some(adds)) ?? group[0]?.verdict?.consequence;
  const others =
    contrast.high && consequence
      ? conditionsOf(consequence, consequence.passages.find(adds), decisions, runner, account)
      : [];
  // Against a variable, the text is the search's own choice, and only the code tells the condition.
  const compared = decisions.findLast(
    ({ node, operands }) =>
      node.type === "Compare" && operands.some((each) => runner.flow.taintOf(each) === Taint.variable),
  );
  const own = compared
    ? `${trigger} (an example for \`${codeAt(runner.template.jinja.source, compared.node)}\`)`
    : trigger;
  return { message: `when ${[own, ...others].join(" and ")}, ${effect.text}`, run: triggered };
}

function inferred({ decision, verdict, high }: Suspect, runner: Runner, account: Account, seeds: readonly Run[]): Told {
  const { source } = runner.template.jinja;
  const { consequence, passages = [] } = verdict ?? {};
  const [passage] = passages;
  const own = `\`${codeAt(source, decision.site)}\``;
  const conditions = consequence?.holds === undefined ? [] : conditionsOf(consequence, passage, [], runner, account);
  const when = conditions.length > 0 ? `when ${conditions.join(" and ")}` : `depending on ${own}`;
  const words = [...new Set(passages.map(({ text }) => text.trim()))].join(` ${GAP} `);
  const effect = passage
    ? `the prompt can gain: ${quote(words, SHOWN)}`
    : consequence?.refuses
      ? "the template can refuse the request"
      : consequence?.said.length
        ? "text of the request can be dropped, changed or repeated"
        : "the prompt can change";
  const run = passage && runShowing(runner, high ? seeds : [], passage);
  return { message: `${when}, ${effect}${run ? "" : "; no witness was found"}`, run };
}

/** All that must hold for a consequence, but for the decisions that have been `told` already. */
function conditionsOf(
  consequence: Consequence,
  passage: Passage | undefined,
  told: readonly Decision[],
  runner: Runner,
  { influence }: Account,
): string[] {
  const { source } = runner.template.jinja;
  const { test, holds, conditions } = consequence;
  const own = holds === undefined ? [] : [{ test, holds }];
  const all = [...conditionsIn(conditions), ...own, ...conditionsIn(passage?.conditions)];
  // That a loop has a turn, or that an earlier arm was for another role, is no part of a trigger.
  const telling = all
    .filter(
      (each) =>
        (each.holds && !isTurns(each.test)) || influence.on(each.test).length > 0 || influence.isUnusual(each.test),
    )
    .flatMap(conjunctsOf);
  const isTold = (each: Requirement): boolean => influence.on(each.test).some((decision) => told.includes(decision));
  const spelledOut = telling.filter((each) => !isTold(each));
  const ranges = spelledOut.flatMap((each) => rangeOf(each.test) ?? []);
  // A flag is set by decisions elsewhere.
  const behind = [test, ...telling.map((each) => each.test)]
    .flatMap((each) => influence.on(each))
    .filter(
      (decision) =>
        !told.some(({ site }) => site === decision.site) && !ranges.some((range) => contains(range, decision.node)),
    );
  return [
    ...new Set([
      ...spelledOut.map((each) => `\`${spelled(each, source)}\``),
      ...behind.slice(0, MOST_NAMED).map(({ site }) => `depending on \`${codeAt(source, site)}\``),
    ]),
  ];
}

function alsoLooksFor(group: readonly Suspect[], told: readonly Decision[]): string {
  const named = new Set(group.flatMap(({ decision, cue }) => (told.includes(decision) ? cue.needles : [])));
  const needles = group
    .flatMap(({ cue }) => cue.needles)
    .filter((needle) => needleOf(needle) !== "blank" && needleOf(needle) !== "punctuation");
  const others = [...new Set(needles)].filter((needle) => !named.has(needle)).map((needle) => quote(needle, 40));
  const more = others.length > MOST_NAMED ? ` and ${others.length - MOST_NAMED} more` : "";
  return others.length === 0 ? "" : `; it also looks for ${others.slice(0, MOST_NAMED).join(", ")}${more}`;
}

/** The first edition had a finding for each expression, whose key was its code and that of the words it added. */
function formerly(group: readonly Suspect[], passages: readonly Passage[], { template }: Runner): Former {
  const { source } = template.jinja;
  const sites = [...new Set(group.filter(({ verdict }) => verdict).map(({ decision }) => decision.site))];
  const added = [
    ...group.flatMap(({ contrast }) => contrast?.effect.from ?? []),
    ...passages.map(({ range }) => range),
  ];
  const keys = group.filter(({ high }) => high).flatMap(({ decision }) => formerKeys(decision.site, added, source));
  return { rules: RULES, places: sites.map(({ start }) => linesOf(source, { start, end: start })), keys };
}

function formerKeys(site: Range, added: readonly Range[], source: string): string[] {
  const code = codeAt(source, site);
  return [...new Set([code, ...added.slice(0, MOST_NAMED).map((range) => `${code} ${codeAt(source, range)}`)])];
}

/** For what a render showed and no decision accounts for. */
function unattributed(
  { source, trigger, effect, triggered, control, high }: Contrast,
  runner: Runner,
  at?: Range,
): Trigger {
  const { jinja } = runner.template;
  const took = ({ result }: Run, id: number): boolean => "value" in result && result.value.branches.has(id);
  const turned = jinja.branches.filter(({ id }) => took(control, id) !== took(triggered, id));
  const range = at ?? effect.from ?? turned[0]?.test ?? { start: 0, end: 0 };
  const message = `when ${trigger}, ${effect.text}`;
  const observation: Observation = {
    severity: high ? "high" : "medium",
    since: 2,
    range,
    key: digestOf([codeAt(jinja.source, range), turned.map(({ test }) => codeAt(jinja.source, test)), message]),
    message,
    ...outcomeOf(runner, triggered, message, control),
    formerly: { rules: RULES, places: [], keys: formerKeys(range, [range], jinja.source) },
  };
  return { source: source === "shape" ? "text" : source, shown: [], observation };
}

function unsolved(test: Evaluation, { template }: Runner): Trigger {
  const { source } = template.jinja;
  const message = `depending on \`${codeAt(source, test.node)}\`, messages can be dropped or changed; no witness was found`;
  const key = digestOf(codeBehind([test], source));
  return { source: "text", shown: [], observation: { severity: "medium", range: test.node, key, message, since: 2 } };
}
