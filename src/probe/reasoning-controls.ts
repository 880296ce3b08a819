import type { ChatRequest } from "../chat/request.ts";
import { REASONING_SAMPLES, SAMPLES } from "../conversation/samples.ts";
import { inDialect, type Dialect } from "./dialect.ts";
import { REASONING_WORD, type Renderer } from "./renderer.ts";
import { withVariables } from "../conversation/messages.ts";
import { serverOf } from "../servers/served-model.ts";

/** How a request hands reasoning to a template. */
export interface ReasoningControls {
  /** The message fields that it prints. */
  readonly fields: readonly string[];
  /** The variable that turns reasoning on and off. */
  readonly toggle: string | undefined;
}

/** Tried first, because servers set them. */
export const USUAL_SWITCHES = ["enable_thinking", "thinking"];

export function switched(request: ChatRequest, toggle: string | undefined, on: boolean): ChatRequest {
  return toggle === undefined ? request : withVariables(request, { [toggle]: on });
}

/** Moves a probe's `reasoning_content` to `field`. */
export function withReasoningIn(request: ChatRequest, field: string): ChatRequest {
  const messages = request.messages.map(({ reasoning_content: reasoning, ...message }) =>
    reasoning === undefined ? message : { ...message, [field]: reasoning },
  );
  return {
    ...request,
    messages,
    ...(request.continue_final_message === "reasoning_content" && { continue_final_message: field }),
  };
}

export function learnReasoningControls(renderer: Renderer, dialect: Dialect): ReasoningControls {
  const sources = [...renderer.sources.values()];
  const read = sources.flatMap(({ variables }) => [...variables]);
  const candidates = [
    ...USUAL_SWITCHES.filter((name) => read.includes(name)),
    ...read.filter((name) => REASONING_WORD.test(name)),
  ];
  const plain = inDialect(SAMPLES.plain, dialect);
  const toggle = candidates.find((name) => {
    const [on, off] = [true, false].map((position) => renderer.text(switched(plain, name, position)));
    // A variable that is printed, such as a level of effort, is no switch.
    return on !== undefined && off !== undefined && on !== off && on.split("True").length === off.split("True").length;
  });

  const { reasonedReply, reasonedCall, reasonedHistory } = REASONING_SAMPLES;
  const prints = (field: string, probe: ChatRequest): boolean => {
    const rendering = renderer.render(switched(inDialect(withReasoningIn(probe, field), dialect), toggle, true));
    return rendering?.fields.some((each) => each.kind === "reasoning" && rendering.rangeOf(each)) ?? false;
  };
  const fields = renderer.reasoningFields.filter(
    (field) =>
      // A server may hand the template a field under another name.
      (serverOf(renderer.model) !== undefined || sources.some(({ mentions }) => mentions.has(field))) &&
      [reasonedReply, reasonedCall, reasonedHistory].some((probe) => prints(field, probe)),
  );
  return { fields, toggle };
}
