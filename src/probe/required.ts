import { Prober, type Probe } from "./prober.ts";
import {
  effortRequirements,
  mediaRequirements,
  REQUIREMENTS,
  type Purpose,
  type Requirement,
} from "../conversation/purposes.ts";
import type { ChatRequest } from "../chat/request.ts";
import { serverOf } from "../servers/served-model.ts";
import { MEDIA } from "../conversation/builders.ts";
import { RARE_SAMPLES, SAMPLES } from "../conversation/samples.ts";
import { lostFields } from "./lost.ts";
import { switched } from "./reasoning-controls.ts";

/** A conversation that one of the model's purposes needs, rendered. */
export interface RequiredProbe extends Probe, Omit<Requirement, "request"> {
  readonly purpose: Purpose;
}

/** `chat` is always on, and comes last: where two purposes share a conversation, the stricter one counts. */
export function requiredProbes(prober: Prober, purposes: readonly Purpose[]): RequiredProbe[] {
  const forPurpose = (purpose: Purpose, all: readonly Requirement[], render: (request: ChatRequest) => Probe) =>
    all.map(({ request, ...requirement }) => ({ ...requirement, ...render(request), purpose }));
  const respelt = (request: ChatRequest): Probe => prober.probe(request);
  return [
    // An agent's client does not know the template's dialect.
    ...(purposes.includes("agent") ? forPurpose("agent", agentRequirements(prober), (each) => prober.send(each)) : []),
    ...(purposes.includes("training") ? forPurpose("training", trainingRequirements(prober), respelt) : []),
    ...forPurpose("chat", REQUIREMENTS.chat, respelt),
  ];
}

function agentRequirements({ renderer }: Prober): Requirement[] {
  const isServed = serverOf(renderer.model) !== undefined;
  const names = (word: string): boolean => [...renderer.sources.values()].some(({ mentions }) => mentions.has(word));
  const media = Object.entries(MEDIA).flatMap(([own, openAi]) => {
    const [known] = [own, openAi, `${own}_url`].filter(names);
    return known === undefined ? [] : mediaRequirements(isServed ? openAi : known);
  });
  return [...REQUIREMENTS.agent, ...effortRequirements(isServed), ...media];
}

/** Tools and reasoning are asked only of a template that has them. */
function trainingRequirements(prober: Prober): Requirement[] {
  const { fields, toggle } = prober.reasoning;
  const isWhole = (request: ChatRequest): boolean => {
    const rendering = prober.render(request);
    return rendering !== undefined && lostFields(rendering).length === 0;
  };
  // A template may print calls, and leave the tools' definitions to the system message.
  const offersTools = isWhole(SAMPLES.finishedToolUse);
  const asTaken = (request: ChatRequest): ChatRequest => (offersTools ? request : { messages: request.messages });
  const toolUse = asTaken(SAMPLES.finishedToolUse);
  const hasTools = isWhole(toolUse);
  const optional = [
    ["an exchange with a system message", SAMPLES.systemFinished, prober.render(SAMPLES.system)],
    ["a dialogue with a tool call", toolUse, hasTools],
    ["a dialogue that goes on after a tool call", asTaken(RARE_SAMPLES.toolDialogue), hasTools],
    ["a dialogue with reasoning", RARE_SAMPLES.reasonedDialogue, fields.length > 0],
    ["a dialogue with reasoning switched off", switched(SAMPLES.finishedDialogue, toggle, false), toggle],
  ] as const;
  return [...REQUIREMENTS.training, ...optional.flatMap(([what, request, has]) => (has ? [{ what, request }] : []))];
}
