import type { ChatRequest } from "../chat/request.ts";
import type { Finding } from "../checks/finding.ts";
import type { Range } from "../jinja/syntax/ast.ts";
import type { SourceIndex } from "../probe/source.ts";
import { PURPOSES } from "../conversation/purposes.ts";
import type { Draft } from "./draft.ts";
import type { Trial, TrialFault } from "./trial.ts";

export const FIX_PURPOSES = [...PURPOSES, "portable"] as const;
export type FixPurpose = (typeof FIX_PURPOSES)[number];

/**
 * What a repair is given: the template as it stands, and what is wrong with it.
 * @internal
 */
export interface Site {
  readonly draft: Draft;
  readonly trial: Trial;
  /** Those of the repair's rules, on its conversations. */
  readonly faults: readonly TrialFault[];
}

/**
 * A way to repair one kind of fault. It only proposes: the proof decides.
 * @internal
 */
export interface Repair {
  readonly id: string;
  readonly purpose: FixPurpose;
  readonly summary: string;
  /** The rules whose findings it can remove. */
  readonly rules: readonly string[];
  /** Conversations that show the fault, if the template has it. */
  readonly shownBy: readonly ChatRequest[] | ((trial: Trial) => readonly ChatRequest[]);
  /** Whether it is for a finding of those rules. By default it is for those on `shownBy`, if that is a list, or for all. */
  readonly takes?: (finding: Finding, source: SourceIndex, range: Range) => boolean;
  /** The sound conversations whose prompts it has to change. By default there are none. */
  readonly mayChange?: (request: ChatRequest) => boolean;
  /** It ends a crash that hid many conversations, whose own faults are left to the repairs after it. */
  readonly uncovers?: true;
  /** It writes the mask. Half of one would be worse than none, so it must be right on every conversation. */
  readonly masks?: true;
  /** Smallest first. */
  readonly propose: (site: Site) => Iterable<Draft>;
}

/** How a template fails to carry a form of message. */
export const MISHANDLED = ["render-crash", "request-refused", "field-lost", "python-spelling"] as const;

/** @internal */
export const samplesOf = ({ shownBy }: Repair, trial: Trial): readonly ChatRequest[] =>
  typeof shownBy === "function" ? shownBy(trial) : shownBy;
