import type { ChatRequest } from "../chat/request.ts";
import { RARE_SAMPLES, REASONING_SAMPLES, SAMPLES } from "../conversation/samples.ts";
import type { Prober } from "./prober.ts";
import { switched } from "./reasoning-controls.ts";
import type { Rendering } from "./rendering.ts";

/** Two successive prompts. A server can reuse its cache only as far as they agree. */
export interface Transition {
  readonly before: Rendering;
  readonly after: Rendering;
}

export type TransitionKind = "turns" | "tools" | "reasoning" | "reasoning_off" | "last_turn";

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
    toggle === undefined ? [] : steps(switched(SAMPLES.plain, toggle, on), switched(SAMPLES.dialogue, toggle, on));
  const { reasonedCall, reasonedHistory } = REASONING_SAMPLES;
  const reasonedSteps = (): Transition[] => [
    ...steps(switched(SAMPLES.plain, toggle, true), reasonedHistory),
    ...steps(switched(SAMPLES.tools, toggle, true), reasonedCall, RARE_SAMPLES.reasonedLoop),
  ];
  return {
    turns: [...steps(SAMPLES.plain, SAMPLES.dialogue), ...steps(SAMPLES.system, SAMPLES.systemDialogue)],
    tools: steps(SAMPLES.tools, SAMPLES.result, SAMPLES.answered),
    reasoning: fields.length > 0 ? reasonedSteps() : turn(true),
    reasoning_off: turn(false),
    last_turn: steps(SAMPLES.finished, SAMPLES.dialogue),
  };
}

export const isBroken = ({ before, after }: Transition): boolean => !after.text.startsWith(before.text);

/** A conversation as it grows: the prompt before each reply, and the sample that ends with it. */
export function stagesOf({ messages, ...rest }: ChatRequest): ChatRequest[] {
  return messages.flatMap((_, index) => {
    const isReply = messages[index]?.["role"] === "assistant";
    if (!isReply && messages[index + 1]?.["role"] !== "assistant") return [];
    return { ...rest, messages: messages.slice(0, index + 1), add_generation_prompt: !isReply };
  });
}

export function growthOf(prober: Prober, request: ChatRequest): Transition[] {
  return successive(stagesOf(request).flatMap((stage) => prober.send(stage).rendering ?? []));
}
