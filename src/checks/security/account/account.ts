import type { Cue } from "../../../explore/cues.ts";
import type { Decision } from "../../../explore/decisions.ts";
import type { Runner } from "../../../explore/runner.ts";
import { Consequences } from "./consequences.ts";
import { Influence } from "./influence.ts";
import { wordsOf } from "../../../explore/effect/words.ts";

/** What a template can write or remove, and what decides that. No render goes into it. */
export interface Account {
  /** Those that do more than ask whether something is empty, first or last. */
  readonly decisions: ReadonlyMap<Decision, Cue>;
  readonly influence: Influence;
  readonly consequences: Consequences;
  readonly complete: boolean;
}

export function accountOf({ flow, cues }: Runner): Account {
  const decisions = new Map([...cues].filter(([{ routine, taint }]) => taint !== 0 && !routine));
  const all = [...decisions.keys()];
  const influence = new Influence(all, flow);
  const consequences = new Consequences(all, influence, flow);
  const worded = new Set(
    flow.printing.printed.flatMap(({ passage: { text, range } }) =>
      wordsOf(text).length > 0 ? `${range.start} ${text}` : [],
    ),
  );
  const complete =
    worded.size <= MOST_PASSAGES &&
    flow.complete &&
    flow.printing.complete &&
    influence.complete &&
    consequences.complete;
  return { decisions, influence, consequences, complete };
}

/** Several times what any real template has. With more, nobody could read the list. */
export const MOST_PASSAGES = 500;
