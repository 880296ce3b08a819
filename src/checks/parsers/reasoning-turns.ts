// What a model writes with reasoning on, off and as deployed.
import type { ChatRequest } from "../../chat/request.ts";
import { assistant, textPart } from "../../conversation/builders.ts";
import { withVariables } from "../../conversation/messages.ts";
import {
  FOLLOW_UP,
  QUESTION,
  QUESTION_TEXT,
  REASONING_SAMPLES,
  REPLY_TEXT,
  SAMPLES,
  THOUGHT,
} from "../../conversation/samples.ts";
import type { Prober } from "../../probe/prober.ts";
import { switched, USUAL_SWITCHES } from "../../probe/reasoning-controls.ts";
import { blockState, type ReasoningFormat } from "../../servers/parsers/reasoning-formats.ts";
import type { CallTurn } from "./call-turns.ts";
import { afterQuestion, renderTurn, unanswered, type Turn } from "./turn.ts";

export interface ThoughtTurn extends Turn {
  /** Such as "with enable_thinking off". */
  readonly situation: string;
  /** Empty where the model does not reason. */
  readonly reasoning: string;
  /** Words that must be left in the content: the answer, or the name in a call. */
  readonly answer: string;
  /** The model starts a call without closing its reasoning, as models at times do. */
  readonly brokenOff?: true;
}

/** A reply that reasons, with the switch on. */
export interface Reasoned extends Turn {
  readonly answer: string;
}

/** As the template prints it in history, where it does. */
export function printedReasoning(prober: Prober, call: CallTurn | undefined): Reasoned | undefined {
  const parts = assistant([{ type: "thinking", thinking: THOUGHT }, textPart(REPLY_TEXT)]);
  const { reasonedReply, reasonedCall } = REASONING_SAMPLES;
  const candidates = [
    { conversation: reasonedReply, answer: REPLY_TEXT },
    { conversation: { messages: [QUESTION, parts] }, answer: REPLY_TEXT },
    ...(call?.calls ?? []).map(({ name }) => ({
      conversation: { ...reasonedCall, messages: reasonedCall.messages.slice(0, 2), add_generation_prompt: false },
      answer: name,
    })),
  ];
  for (const { conversation, answer } of candidates) {
    const turn = renderTurn(prober, switched(prober.spell(conversation), prober.reasoning.toggle, true), answer);
    // A template that prints a list of parts in Python's spelling or as JSON has not understood it.
    const prints = turn.text.includes(THOUGHT) && !new RegExp(`["']${THOUGHT}`).test(turn.text);
    if (prints && turn.text.includes(answer)) return { ...turn, answer };
  }
  return undefined;
}

/** Many models never see their reasoning again. Their templates still write, ask for or strip its markers. */
export function impliedReasoning(
  prober: Prober,
  format: ReasoningFormat,
  around: readonly string[],
): Reasoned | undefined {
  if (!around.some((text) => writes(text, format)) && !strips(prober, format)) return undefined;
  const request = switched(prober.spell(SAMPLES.finished), prober.reasoning.toggle, true);
  const prompt = afterQuestion(prober, unanswered(request));
  const opener = blockState(prompt, format) === "open" ? "" : format.open;
  const text = opener + THOUGHT + format.close + REPLY_TEXT;
  return { ...renderTurn(prober, request, REPLY_TEXT), prompt, text, answer: REPLY_TEXT };
}

/** What the template writes around a plain reply with reasoning on and off, by any usual switch. */
export function surroundings(prober: Prober): string[] {
  const switches = [...USUAL_SWITCHES, ...[prober.reasoning.toggle ?? []].flat()];
  return [true, false]
    .map((on) => withVariables(prober.spell(SAMPLES.finished), Object.fromEntries(switches.map((name) => [name, on]))))
    .flatMap((request) => [request, unanswered(request)])
    .map((request) => prober.renderer.text(request) ?? "");
}

function writes(whole: string, { open, close, sharedClose, prose }: ReasoningFormat): boolean {
  const text = prose ? whole : (whole.split(QUESTION_TEXT)[1] ?? "");
  return text.includes(open.trimEnd()) || (!sharedClose && text.includes(close));
}

function strips(prober: Prober, { open, close }: ReasoningFormat): boolean {
  const messages = [QUESTION, assistant(open + THOUGHT + close + REPLY_TEXT), FOLLOW_UP];
  const history = afterQuestion(prober, prober.spell({ messages }));
  return history.includes(REPLY_TEXT) && !history.includes(THOUGHT);
}

/** Each way in which the model replies. A switch that the deployment sets is judged in that position alone. */
export function thoughtTurns(
  prober: Prober,
  reasoned: Reasoned,
  { format, call }: { readonly format: ReasoningFormat | undefined; readonly call: CallTurn | undefined },
): ThoughtTurn[] {
  const { toggle } = prober.reasoning;
  const usual = prober.spell(SAMPLES.finished);
  const promptOf = (request: ChatRequest): string | undefined => prober.renderer.text(unanswered(request));
  const off = toggle === undefined ? undefined : promptOf(switched(usual, toggle, false));
  const positions = toggle === undefined || Object.hasOwn(prober.renderer.variables, toggle) ? [] : [true, false];
  const settings = [
    { request: usual, situation: "by default" },
    ...positions.map((on) => ({
      request: switched(usual, toggle, on),
      situation: `with ${toggle} ${on ? "on" : "off"}`,
    })),
  ];
  return settings.flatMap(({ request: spelled, situation }): ThoughtTurn[] => {
    const request = prober.renderer.deployed(spelled);
    const common = { situation, variables: request.chat_template_kwargs ?? {} };
    const prompt = afterQuestion(prober, unanswered(request));
    if (promptOf(request) === off || (format && blockState(prompt, format) === "closed")) {
      return [{ ...common, request, prompt, text: REPLY_TEXT, tools: [], reasoning: "", answer: REPLY_TEXT }];
    }
    const turn = { ...reasoned, ...common, reasoning: THOUGHT };
    return [turn, ...(format && call ? beforeCall(turn, format, call) : [])];
  });
}

function beforeCall(turn: ThoughtTurn, { close, sharedClose }: ReasoningFormat, call: CallTurn): ThoughtTurn[] {
  const [name] = call.calls.map((each) => each.name);
  // Where reasoning is a message of its own, a call's header follows it, which only the history can show.
  if (sharedClose || name === undefined) return [];
  const thought = turn.text.slice(0, turn.text.indexOf(close));
  const calling = { ...turn, tools: call.tools, answer: name };
  return [
    { ...calling, text: thought + close + call.text },
    { ...calling, text: thought + call.text, brokenOff: true },
  ];
}
