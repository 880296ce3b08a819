// A mask that is right on the samples may still turn on a word, a length or a count that the template looks for.
import type { ChatRequest } from "../../chat/request.ts";
import { assistant, user } from "../../conversation/builders.ts";
import { mapMessages } from "../../conversation/messages.ts";
import { SAMPLES } from "../../conversation/samples.ts";
import { decisionsOf } from "../../explore/decisions.ts";
import { Flow } from "../../explore/flow/flow.ts";
import { Taint, WORDING } from "../../explore/flow/taint.ts";
import { numbersIn, stringsIn } from "../../explore/values.ts";
import { quote } from "../../jinja/visible.ts";
import { maskFlaw, type MaskFlaw } from "../../probe/mask.ts";
import type { Prober } from "../../probe/prober.ts";
import type { Rendering } from "../../probe/rendering.ts";
import { marksReplies } from "../../probe/trained.ts";
import type { Turns } from "../../probe/turns.ts";

export interface SteeredFlaw {
  /** Such as `a user message says "refund"`. */
  readonly when: string;
  readonly rendering: Rendering;
  readonly flaw: MaskFlaw;
}

interface Trial {
  readonly when: string;
  readonly request: ChatRequest;
}

/** Past these, a sound template could meet a limit of the renderer. */
const [MOST_WORDS, MOST_EXCHANGES, MOST_TEXTS] = [50_000, 200, 200];

const SPEAKERS = [
  ["assistant", "a reply", SAMPLES.finishedDialogue],
  ["user", "a user message", SAMPLES.finishedDialogue],
  ["system", "a system message", SAMPLES.systemFinished],
  ["tool", "a tool result", SAMPLES.finishedToolUse],
] as const;

/** Each flaw is shown by a render, so a decision that leaves the mask whole raises no alarm. */
export function steeredFlaws(prober: Prober, turns: Turns | undefined): SteeredFlaw[] {
  const { texts, counts } = soughtBy(prober);
  const isSound = (request: ChatRequest): boolean => {
    const rendering = prober.render(request);
    return rendering !== undefined && !maskFlaw(rendering, turns);
  };
  const trials = SPEAKERS.filter(([, , usual]) => isSound(usual)).flatMap(([role, who, usual]) =>
    [...texts].slice(0, MOST_TEXTS).map(([content, says]): Trial => ({
      when: `${who} ${says}`,
      request: mapMessages(usual, (message) => (message["role"] === role ? { ...message, content } : message)),
    })),
  );
  if (isSound(SAMPLES.finishedDialogue)) trials.push(...[...counts].map(longDialogue));
  return trials.flatMap(({ when, request }) => {
    const { rendering } = prober.send(prober.spell(request));
    const flaw = rendering && maskFlaw(rendering, turns);
    return flaw ? [{ when, rendering, flaw }] : [];
  });
}

function longDialogue(exchanges: number): Trial {
  const messages = Array.from({ length: exchanges }, (_, index) => [
    user(`And train ${index + 1}`),
    assistant(`It leaves from platform ${index + 1}`),
  ]);
  return { when: `a dialogue has ${exchanges} replies`, request: { messages: messages.flat() } };
}

/** The texts that would turn the template's decisions, each with how to tell of it, and the numbers of exchanges. */
function soughtBy({ renderer }: Prober): { texts: Map<string, string>; counts: Set<number> } {
  const [texts, counts] = [new Map<string, string>(), new Set<number>()];
  const say = (text: string): unknown => text !== "" && texts.set(text, `says ${quote(text, 40)}`);
  for (const [copy, source] of renderer.sources) {
    if (!marksReplies({ source })) continue;
    const { body } = renderer.model.compiled(copy).jinja;
    const flow = new Flow(body);
    const all = new Set<string>();
    for (const { operands, taint } of decisionsOf(body, flow)) {
      const constants = operands.map((operand) => flow.constants.at(operand));
      if (taint & WORDING)
        for (const word of constants.flatMap((each) => stringsIn(each))) all.add(word.trim() ? word : `Yes${word}no`);
      for (const number of constants.flatMap((each) => numbersIn(each)).filter((each) => each > 1)) {
        const over = Math.ceil(number) + 1;
        if (taint & Taint.count) counts.add(Math.min(over, MOST_EXCHANGES));
        const words = Math.min(over, MOST_WORDS);
        if (taint & Taint.measure) texts.set("so ".repeat(words).trim(), `has ${words} words`);
      }
    }
    // All at once meet conditions that are joined by `and`, and the last three a test of length, digits or case.
    for (const text of [...all, [...all].join(" "), "7", "NO", "no"]) say(text);
  }
  return { texts, counts };
}
