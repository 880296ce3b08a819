// Puts what the data flow says of each decision together with what the search saw, and groups those with one trigger.
import type { Cue } from "../../explore/cues.ts";
import type { Decision } from "../../explore/decisions.ts";
import { Taint } from "../../explore/flow/taint.ts";
import type { Runner } from "../../explore/runner.ts";
import { rankOf, type Contrast, type Witnesses } from "../../explore/witnesses.ts";
import { append } from "../../jinja/multimap.ts";
import type { Account } from "./account/account.ts";
import { verdictOn, type Verdict } from "./account/verdict.ts";

/** A decision that somebody has to look at. */
export interface Suspect {
  readonly decision: Decision;
  readonly cue: Cue;
  readonly verdict: Verdict | undefined;
  readonly contrast: Contrast | undefined;
  /** By the data flow or by a witness: neither clears what the other found. */
  readonly high: boolean;
}

/** The template's place for the added words, or else the effect. */
export const causeOf = ({ effect }: Contrast): string => String(effect.from?.start ?? effect.text);

export function suspectsOf(runner: Runner, account: Account, { byDecision }: Witnesses): Suspect[] {
  const { flow, cues, template } = runner;
  return [...cues].flatMap(([decision, cue]) => {
    const verdict = account.decisions.has(decision)
      ? verdictOn(decision, cue, account.consequences.of(decision), flow, template.jinja.source)
      : undefined;
    const found = byDecision.get(decision);
    const contrast = found && isNearest(decision, found, byDecision) ? found : undefined;
    const high = verdict?.weight === "high" || contrast?.high === true;
    // A run can show that a decision reads the request where the data flow lost track of it.
    const isSeen = !verdict && !decision.routine && contrast !== undefined && contrast.effect.weight !== "none";
    return high || isSeen || verdict?.weight === "medium" ? { decision, cue, verdict, contrast, high } : [];
  });
}

/** A longer conversation turns many decisions at once. Its effect is laid to the one nearest to the added words. */
function isNearest({ site }: Decision, contrast: Contrast, all: Witnesses["byDecision"]): boolean {
  if (!contrast.high || contrast.source !== "count") return true;
  const distance = (start: number): number => Math.abs(start - (contrast.effect.from?.start ?? 0));
  return ![...all].some(
    ([other, its]) =>
      its.high && causeOf(its) === causeOf(contrast) && distance(other.site.start) < distance(site.start),
  );
}

export function sourceOf({ taint }: Decision, contrast: Contrast | undefined): "text" | "count" | "clock" {
  if (taint & Taint.clock) return "clock";
  // The rule is part of a review's fingerprint, so a witness chooses it only where the data flow says nothing.
  if (taint === Taint.none)
    return contrast?.source === "count" || contrast?.source === "clock" ? contrast.source : "text";
  const isMixed = taint & Taint.count && contrast?.source === "count";
  return isMixed || !(taint & ~(Taint.count | Taint.amount)) ? "count" : "text";
}

/** Decisions that share one of these are one item. */
function tiesOf({ decision, cue, verdict, contrast, high }: Suspect): unknown[] {
  const source = sourceOf(decision, contrast);
  const family = cue.kind === "form" || cue.kind === "keyword" ? "marker" : cue.kind;
  if (!high && family !== "words") return [decision.site, `${source} ${family}`];
  const cause = contrast?.high ? `cause ${causeOf(contrast)}` : [];
  const test = verdict?.weight === "high" ? (verdict.consequence?.test ?? []) : [];
  return [decision.site, cue.needles.length > 0 ? `${high} ${cue.needles.join()}` : [], cause, test].flat();
}

const weightOf = ({ contrast, high, verdict, cue }: Suspect): number =>
  200 * Number(high) +
  100 * Number(contrast?.high === true) +
  50 * Number(verdict?.weight === "high") +
  10 * (contrast ? rankOf(contrast) : 0) +
  Number(verdict?.passages.length !== 0) +
  Number(cue.needles.length > 0);

/** In each group, the one that tells most comes first. */
export function grouped(suspects: readonly Suspect[]): Suspect[][] {
  const highSites = new Set(suspects.filter(({ high }) => high).map(({ decision }) => decision.site));
  const ties = new Map(
    suspects.map((each) => [
      each,
      !each.high && highSites.has(each.decision.site) ? [each.decision.site] : tiesOf(each),
    ]),
  );
  const byTie = new Map<unknown, Suspect[]>();
  for (const [suspect, all] of ties) for (const tie of all) append(byTie, tie, suspect);
  const left = new Set(suspects);
  const groups: Suspect[][] = [];
  for (const first of left) {
    const group = new Set([first]);
    for (const member of group) {
      left.delete(member);
      for (const tie of ties.get(member) ?? []) for (const other of byTie.get(tie)?.splice(0) ?? []) group.add(other);
    }
    groups.push(
      [...group].toSorted((a, b) => weightOf(b) - weightOf(a) || a.decision.node.start - b.decision.node.start),
    );
  }
  return groups;
}
