import type { ChatRequest } from "../../chat/request.ts";
import { markersOf } from "../../conversation/markers.ts";
import { QUESTION_TEXT, SAMPLES } from "../../conversation/samples.ts";
import { isJsonObject } from "../../jinja/json.ts";
import { firstDifference } from "../../probe/difference.ts";
import type { Prober } from "../../probe/prober.ts";
import { endingOf } from "../../probe/turns.ts";
import type { Reply } from "../../servers/parsers/reply.ts";

/** A sample's reply is a few hundred characters, so this only bounds the work on a template that floods it. */
const LONGEST_TURN = 8000;

/** What the model would write after the question, going by how the template writes it in history. */
export interface Turn extends Reply {
  readonly request: ChatRequest;
}

/** Empty where the template refuses. */
export function afterQuestion({ renderer }: Prober, request: ChatRequest): string {
  const [, after = ""] = renderer.text(request)?.split(QUESTION_TEXT) ?? [];
  return after.slice(0, LONGEST_TURN);
}

/** The same request before the assistant has replied. */
export function unanswered(request: ChatRequest): ChatRequest {
  return { ...request, messages: request.messages.slice(0, 1), add_generation_prompt: true };
}

/** `spelled` is the question and one assistant message, whose last words are `last`. */
export function renderTurn(prober: Prober, spelled: ChatRequest, last: string): Turn {
  const request = prober.renderer.deployed(spelled);
  const history = afterQuestion(prober, request);
  const generation = afterQuestion(prober, unanswered(request));
  // The two can part inside a marker, as `<think>` and `<tool_call>` do.
  const prompt = history.startsWith(generation)
    ? generation
    : generation.slice(0, firstDifference(generation, history)).replace(/[<[][^<>[\]]*$/, "");
  return {
    request,
    prompt,
    text: beforeStop(prober, history.slice(prompt.length), last),
    variables: request.chat_template_kwargs ?? {},
    tools: request.tools?.filter(isJsonObject) ?? [],
  };
}

function beforeStop(prober: Prober, text: string, last: string): string {
  const stop = markersOf(endingOf(prober, SAMPLES.finished, SAMPLES.dialogue)?.text ?? "").at(-1);
  const end = stop === undefined ? -1 : text.indexOf(stop, text.indexOf(last));
  return end === -1 ? text : text.slice(0, end);
}
