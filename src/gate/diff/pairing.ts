import { attempt } from "../../chat/attempt.ts";
import { BUILT_IN_CASES } from "../../conversation/built-in-cases.ts";
import { fixedClock } from "../../conversation/clock.ts";
import { coveringCases } from "../../explore/coverage/covering-cases.ts";
import type { Case } from "../../conversation/case.ts";
import type { TemplateCopy } from "../../model/model.ts";
import type { Change, DiffReport } from "../diff-report.ts";
import { aimedCases } from "./aimed.ts";
import { mapChange, SIDES } from "./change.ts";
import { distinctCases } from "./conversations.ts";
import { editedTokens } from "./edits.ts";
import { maskedDifferences } from "./masked.ts";
import { casesOn, comparePrompts, selectedCopies, type Comparison } from "./prompts.ts";
import { reachOf, unreachedLines, type Reach } from "./reach.ts";
import type { ServedSide } from "./sides.ts";
import type { ChangedTemplate } from "./sources.ts";

/** Two models as a server would run them. */
export type Pairing = Change<ServedSide>;

export interface PairingResult extends Comparison, Pick<DiffReport, "unreached"> {
  readonly sides: Pairing;
  readonly conversations: number;
  readonly reaches: Change<readonly Reach[]>;
  /** The lines on which a template's code differs, as opposed to its comments and layout. */
  readonly editedLines: readonly number[];
}

/** The templates that meet each other, on a request with tools or without. */
function servedCopies(sides: Pairing): Change<TemplateCopy>[] {
  const pairs = BUILT_IN_CASES.flatMap(({ request }) => {
    const { old: before, new: after } = selectedCopies(sides, request);
    return before && after ? [{ old: before, new: after }] : [];
  });
  return [...new Map(pairs.map((pair) => [JSON.stringify([pair.old.label, pair.new.label]), pair])).values()];
}

/** The two sides themselves, then each changed copy that transformers passes over and some server would use. */
export function pairingsOf(sides: Pairing, changed: readonly ChangedTemplate[]): Pairing[] {
  const served = servedCopies(sides);
  const isAside = (pair: ChangedTemplate): boolean =>
    SIDES.some((side) => pair[side] && !served.some((copies) => copies[side].pin === pair[side]?.pin)) &&
    !served.some((copies) => copies.old === pair.old && copies.new === pair.new) &&
    // One that a request must name has no counterpart to fall back on.
    ((pair.old && pair.new) !== undefined || (pair.old ?? pair.new)?.role === "processor");
  const using = (side: ServedSide, copy: TemplateCopy | undefined): ServedSide =>
    copy ? { ...side, model: side.model.using(copy) } : side;
  return [sides, ...changed.filter(isAside).map((pair) => mapChange(sides, (each, side) => using(each, pair[side])))];
}

/** A template that needs a variable refuses every ordinary case, so they are tried again with one that it accepts. */
function withRequiredVariables(side: ServedSide, cases: readonly Case[]): Case[] {
  const renders = ({ request }: Case): boolean =>
    "value" in attempt(() => side.model.render(request, { now: fixedClock() }));
  if (casesOn(side, BUILT_IN_CASES).some(renders)) return [];
  const variables = casesOn(side, cases).find(renders)?.request.chat_template_kwargs;
  return variables ? casesOn({ ...side, variables }, cases) : [];
}

/** Compares on `known` and on conversations generated for these two templates. */
export async function comparePairing(sides: Pairing, known: readonly Case[]): Promise<PairingResult> {
  const pairs = servedCopies(sides).map((copies) => ({ copies, edits: editedTokens(copies) ?? [] }));
  const covering: Case[] = [];
  for (const side of [sides.new, sides.old]) {
    const cases = casesOn(side, [...known, ...covering]);
    covering.push(...coveringCases({ model: side.model, cases, variables: side.variables }));
  }
  const all = [...known, ...covering, ...aimedCases(pairs.flatMap(({ edits }) => edits))];
  const conversations = distinctCases([...all, ...withRequiredVariables(sides.new, all)]);
  const { differences, rendered } = await comparePrompts(sides, conversations);
  const reaches = mapChange(sides, (side) => reachOf(side.model, casesOn(side, conversations)));
  const unreached = pairs.map(({ copies, edits }) => {
    const own = mapChange(reaches, (all, side) => all.find(({ copy }) => copy === copies[side]));
    return { template: copies.new.label, lines: unreachedLines(edits, own) };
  });
  return {
    sides,
    differences: [
      ...differences,
      ...pairs.flatMap(({ copies }) => maskedDifferences(sides.new.model, copies, differences)),
    ],
    rendered,
    conversations: conversations.length,
    reaches,
    unreached: unreached.filter(({ lines }) => lines.length > 0),
    editedLines: [...new Set(pairs.flatMap(({ edits }) => edits.map(({ line }) => line)))],
  };
}
