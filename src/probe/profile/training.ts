import { SAMPLES } from "../../conversation/samples.ts";
import { maskFlaw } from "../mask.ts";
import type { Prober } from "../prober.ts";
import { closesLastTurn, type Turns } from "../turns.ts";
import { fact, worst, type Facts } from "./fact.ts";

export function trainingFacts(prober: Prober, turns: Turns | undefined): Facts<"last_turn" | "assistant_mask"> {
  const finished = prober.probe(SAMPLES.finished);
  const closed = closesLastTurn(prober);
  const masks = [SAMPLES.finished, SAMPLES.systemDialogue, SAMPLES.dialogue, SAMPLES.answered, SAMPLES.long].flatMap(
    (conversation) => {
      const rendering = prober.render(conversation);
      if (!rendering?.messageRange(rendering.request.messages.findIndex(({ role }) => role === "assistant"))) return [];
      return [fact(rendering, maskFlaw(rendering, turns)?.kind ?? "reply-and-stop")];
    },
  );
  const [first = fact(finished, "none"), ...rest] = masks;
  const lastTurn = closed ? "closed" : "open";
  return {
    last_turn: fact(finished, closed === undefined ? "not-applicable" : lastTurn),
    assistant_mask: worst("reply-and-stop", first, ...rest),
  };
}
