import type { ChatRequest } from "../../chat/request.ts";
import { REASONING_SAMPLES, SAMPLES } from "../../conversation/samples.ts";
import type { ProfileValue } from "./keys.ts";
import type { Prober } from "../prober.ts";
import { blockAtEnd } from "../reasoning-block.ts";
import { switched } from "../reasoning-controls.ts";
import type { Turns } from "../turns.ts";
import { fact, inMessage, ofKind, survival, type Fact } from "./fact.ts";

function defaultPosition(prober: Prober): Fact<ProfileValue<"reasoning_default">> {
  const { toggle } = prober.reasoning;
  const plain = prober.probe(SAMPLES.plain);
  if (toggle === undefined) return fact(plain, "not-applicable");
  const isDefault = (on: boolean): boolean =>
    prober.renderer.text(switched(plain.request, toggle, on)) === plain.rendering?.text;
  if (isDefault(true)) return fact(plain, "on");
  return fact(plain, isDefault(false) ? "off" : "neither");
}

function prefill(prober: Prober, turns: Turns | undefined): Fact<ProfileValue<"reasoning_prefill">> {
  const probe = prober.probe(REASONING_SAMPLES.reasoningPrefill);
  if (prober.reasoning.fields.length === 0) return fact(probe, "not-applicable");
  const header = probe.rendering?.between(0, 1);
  if (header === undefined) return fact(probe, "rejected");
  return fact(probe, blockAtEnd(header, prober, turns) === "closed" ? "closed" : "open");
}

export function reasoningFacts(prober: Prober, turns: Turns | undefined) {
  const { fields, toggle } = prober.reasoning;
  const kept = (conversation: ChatRequest, chosen = ofKind("reasoning")): Fact<ProfileValue<"reasoning_history">> =>
    fields.length > 0
      ? survival(prober.probe(conversation), chosen)
      : fact({ request: conversation }, "not-applicable");
  const plain = prober.probe(SAMPLES.plain);
  const header = plain.rendering?.between(0);
  return {
    reasoning_field: fact(prober.probe(REASONING_SAMPLES.reasonedReply), fields.join(", ") || "none"),
    reasoning_switch: fact({ request: switched(plain.request, toggle, false) }, toggle ?? "none"),
    reasoning_default: defaultPosition(prober),
    reasoning_prompt: fact(plain, header === undefined ? "not-applicable" : blockAtEnd(header, prober, turns)),
    reasoning_last_turn: kept(REASONING_SAMPLES.reasonedReply),
    reasoning_with_calls: kept(REASONING_SAMPLES.reasonedCall),
    reasoning_text_and_calls: kept(REASONING_SAMPLES.reasonedSpokenCall, inMessage(1)),
    reasoning_history: kept(REASONING_SAMPLES.reasonedHistory),
    reasoning_prefill: prefill(prober, turns),
  };
}
