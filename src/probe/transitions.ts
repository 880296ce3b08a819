import type { ChatRequest } from "../chat/request.ts";
import {
  asking,
  CALL,
  FOLLOW_UP,
  PROBES,
  QUESTION,
  reasoned,
  REASONING_PROBES,
  REPLY,
  RESULT,
  withTools,
} from "../conversation/samples.ts";
import type { Prober } from "./prober.ts";
import { switched } from "./reasoning-controls.ts";
import type { Rendering } from "./rendering.ts";

/** Two successive prompts. A server can reuse its cache only as far as they agree. */
export interface Transition {
  readonly before: Rendering;
  readonly after: Rendering;
}

export type TransitionKind = "turns" | "tools" | "reasoning" | "reasoning_off" | "last_turn";

const REASONED_LOOP = withTools(asking(QUESTION, reasoned(CALL), RESULT, REPLY, FOLLOW_UP));

export function successive(renderings: readonly (Rendering | undefined)[]): Transition[] {
  return renderings.flatMap((after, index) => {
    const before = renderings[index - 1];
    return before && after ? [{ before, after }] : [];
  });
}

export function transitionsOf(prober: Prober): Record<TransitionKind, Transition[]> {
  const { fields, toggle } = prober.reasoning;
  const steps = (...conversations: ChatRequest[]): Transition[] =>
    successive(conversations.map((each) => prober.render(each)));
  const turn = (on: boolean): Transition[] =>
    toggle === undefined ? [] : steps(switched(PROBES.plain, toggle, on), switched(PROBES.dialogue, toggle, on));
  const { reasonedCall, reasonedHistory } = REASONING_PROBES;
  const reasonedSteps = (): Transition[] => [
    ...steps(switched(PROBES.plain, toggle, true), reasonedHistory),
    ...steps(switched(PROBES.tools, toggle, true), reasonedCall, REASONED_LOOP),
  ];
  return {
    turns: [...steps(PROBES.plain, PROBES.dialogue), ...steps(PROBES.system, PROBES.systemDialogue)],
    tools: steps(PROBES.tools, PROBES.result, PROBES.answered),
    reasoning: fields.length > 0 ? reasonedSteps() : turn(true),
    reasoning_off: turn(false),
    last_turn: steps(PROBES.finished, PROBES.dialogue),
  };
}

export const isBroken = ({ before, after }: Transition): boolean => !after.text.startsWith(before.text);
