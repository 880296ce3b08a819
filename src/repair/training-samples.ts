// The conversations that the repairs for training are learnt from and judged on, in a template's dialect.
import type { ChatRequest } from "../chat/request.ts";
import { assistant } from "../conversation/builders.ts";
import { withVariables } from "../conversation/messages.ts";
import {
  CALL,
  FOLLOW_UP,
  QUESTION,
  RARE_SAMPLES,
  reasoned,
  REPLY,
  REPLY_TEXT,
  RESULT,
  SAMPLES,
  THOUGHT,
  withTools,
} from "../conversation/samples.ts";
import { lostFields } from "../probe/lost.ts";
import type { Prober } from "../probe/prober.ts";
import { requiredProbes } from "../probe/required.ts";
import { stagesOf } from "../probe/transitions.ts";

export interface TrainingSamples {
  /** Those that `scan` judges. */
  readonly required: readonly ChatRequest[];
  /** Further ones that should keep their prefix. */
  readonly growing: readonly ChatRequest[];
  /** All that need the right mask, which some do that no format could keep the prefix of. */
  readonly all: readonly ChatRequest[];
}

export const NO_SAMPLES: TrainingSamples = { required: [], growing: [], all: [] };

const LAST_REPLY = assistant("There is one at two");
const goingOn = (...turns: ChatRequest["messages"]): ChatRequest => ({
  messages: [QUESTION, ...turns, FOLLOW_UP, LAST_REPLY],
});
const answering = ({ messages }: ChatRequest): ChatRequest => withTools({ messages: [...messages, REPLY] });

const REASONED = [goingOn(reasoned(REPLY)), withTools(goingOn(reasoned(CALL), RESULT, reasoned(REPLY)))];
export const INLINE_THOUGHT = assistant(`<think>\n${THOUGHT}\n</think>\n\n${REPLY_TEXT}`);
const UNOPENED_THOUGHT = assistant(`${THOUGHT}\n</think>\n\n${REPLY_TEXT}`);
const RARER = [
  answering(SAMPLES.spokenCall),
  answering(SAMPLES.parallelCalls),
  withTools({ messages: [QUESTION, CALL, RESULT, REPLY, FOLLOW_UP, CALL, RESULT, LAST_REPLY] }),
  goingOn({ ...REPLY, name: "Bo" }),
  { messages: [QUESTION, REPLY, LAST_REPLY] },
];

/** The template looks for reasoning in a reply's text. */
export const readsInlineThoughts = (template: string): boolean =>
  /<\/think>["']\s+(?:not\s+)?in\b|split\(["']<\/think>/.test(template);

export function trainingSamples(prober: Prober): TrainingSamples {
  const { fields, toggle } = prober.reasoning;
  const required = requiredProbes(prober, ["training"])
    .filter(({ purpose }) => purpose === "training")
    .map(({ request }) => request);
  const carried = (requests: readonly ChatRequest[]): ChatRequest[] =>
    requests.filter((request) => {
      const { rendering } = prober.send(request);
      return rendering && lostFields(rendering).every(({ message }) => message === undefined);
    });
  const spelt = (requests: readonly ChatRequest[]): ChatRequest[] => requests.map((each) => prober.spell(each));
  const switchedTo = (on: boolean, requests: readonly ChatRequest[]): ChatRequest[] =>
    toggle === undefined ? [] : requests.map((each) => withVariables(each, { [toggle]: on }));
  const readsInline = [...prober.renderer.sources.values()].some(({ text }) => readsInlineThoughts(text));
  const thoughts = spelt([...(fields.length > 0 ? REASONED : []), ...(readsInline ? [goingOn(INLINE_THOUGHT)] : [])]);
  const unswitched = thoughts.map(({ chat_template_kwargs: _variables, ...request }) => request);
  const [tools, plain] = [spelt([RARE_SAMPLES.toolDialogue]), spelt([SAMPLES.finishedDialogue])];

  const growing = carried([
    ...tools,
    ...switchedTo(false, tools),
    ...switchedTo(true, [...plain, ...tools, ...thoughts]),
    ...(toggle === undefined ? thoughts : []),
  ]);
  const rarer = carried([
    ...spelt([...RARER, ...(readsInline ? [goingOn(UNOPENED_THOUGHT)] : [])]),
    ...(toggle === undefined ? [] : unswitched),
  ]);
  return { required, growing, all: [...required, ...growing, ...rarer] };
}

/** The steps of a conversation's growth at which the longer text does not start with the shorter. */
export function breaksIn(request: ChatRequest, render: (stage: ChatRequest) => string | undefined): number[] {
  const texts = stagesOf(request).map(render);
  return [...texts.keys()].filter((step) => step > 0 && !texts[step]?.startsWith(texts[step - 1] ?? ""));
}

/** The prompt that the model is given for the message at `index`. */
export const promptFor = (request: ChatRequest, index: number): ChatRequest => ({
  ...request,
  messages: request.messages.slice(0, index),
  add_generation_prompt: true,
});

/** The sample that ends with the message at `index`. */
export const sampleUpTo = (request: ChatRequest, index: number): ChatRequest => ({
  ...request,
  messages: request.messages.slice(0, index + 1),
  add_generation_prompt: false,
});
