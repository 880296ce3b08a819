import { countAtom } from "../../conversation/markers.ts";
import { SAMPLES } from "../../conversation/samples.ts";
import { fixedDate } from "../dates.ts";
import type { ProfileValue } from "./keys.ts";
import type { Prober } from "../prober.ts";
import { isBroken, transitionsOf, type Transition } from "../transitions.ts";
import type { Turns } from "../turns.ts";
import { fact, type Fact } from "./fact.ts";

const ANOTHER_TIME = new Date(2031, 10, 21, 3, 44, 55);

function bos(prober: Prober): Fact<ProfileValue<"bos">> {
  const probe = prober.probe(SAMPLES.dialogue);
  const token = prober.renderer.model.files.specialTokens["bos_token"];
  if (!probe.rendering || !token) return fact(probe, "not-applicable");
  return fact(probe, (["none", "once"] as const)[probe.rendering.text.split(token).length - 1] ?? "repeated");
}

function date(prober: Prober): Fact<ProfileValue<"date">> {
  const renderings = [SAMPLES.plain, SAMPLES.system, SAMPLES.tools].flatMap((each) => prober.render(each) ?? []);
  const timed = renderings.find(({ request, text }) => prober.renderer.text(request, ANOTHER_TIME) !== text);
  if (timed) return fact(timed, "clock");
  const fixed = renderings.find((rendering) => fixedDate(rendering));
  return fixed
    ? fact(fixed, "fixed")
    : fact(prober.probe(SAMPLES.plain), renderings.length > 0 ? "none" : "not-applicable");
}

function generationPrompt(prober: Prober, turns: Turns | undefined): Fact<ProfileValue<"generation_prompt">> {
  const [asked, unasked] = [prober.probe(SAMPLES.plain), prober.probe(SAMPLES.unprompted)];
  const sign = turns?.assistantSign;
  if (sign === undefined || !asked.rendering) return fact(asked, "not-applicable");
  if (countAtom(asked.rendering.tail, sign) === 0) return fact(asked, "never");
  return countAtom(unasked.rendering?.tail ?? "", sign) > 0 ? fact(unasked, "always") : fact(asked, "on-request");
}

function replyHeader(prober: Prober, turns: Turns | undefined): Fact<ProfileValue<"reply_header">> {
  const plain = prober.probe(SAMPLES.plain);
  const prompt = plain.rendering?.between(0);
  if (!turns || prompt === undefined) return fact(plain, "not-applicable");
  if (prompt === turns.beforeReply) return fact(plain, "same");
  if (turns.beforeReply.startsWith(prompt)) return fact(plain, "shorter");
  return fact(plain, prompt.startsWith(turns.beforeReply) ? "longer" : "different");
}

function stability(transitions: readonly Transition[]): Fact<ProfileValue<"prefix_turns">> {
  const broken = transitions.find(isBroken);
  if (broken) return fact(broken.after, "broken");
  return transitions[0] ? fact(transitions[0].after, "stable") : fact({ request: SAMPLES.dialogue }, "not-applicable");
}

export function promptFacts(prober: Prober, turns: Turns | undefined) {
  const transitions = transitionsOf(prober);
  return {
    bos: bos(prober),
    date: date(prober),
    generation_prompt: generationPrompt(prober, turns),
    reply_header: replyHeader(prober, turns),
    prefix_turns: stability(transitions.turns),
    prefix_tools: stability(transitions.tools),
    prefix_reasoning: stability(transitions.reasoning),
    prefix_reasoning_off: stability(transitions.reasoning_off),
    prefix_last_turn: stability(transitions.last_turn),
  };
}
