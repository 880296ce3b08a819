import type { ChatRequest } from "../../chat/request.ts";
import { countAtom } from "../../conversation/markers.ts";
import { RARE_SAMPLES, SAMPLES } from "../../conversation/samples.ts";
import type { ProfileValue } from "./keys.ts";
import type { Prober } from "../prober.ts";
import type { Rendering } from "../rendering.ts";
import type { Turns } from "../turns.ts";
import { fact, inMessage, survival, worst, type Fact } from "./fact.ts";

/** Whether a message is printed in one turn with the message before or after it in the prompt. */
function sharesTurn(rendering: Rendering, index: number, turns: Turns | undefined): boolean {
  const { messages } = rendering.request;
  const start = (message: number): number => rendering.messageRange(message)?.start ?? -1;
  const order = [...messages.keys()].filter((message) => start(message) !== -1).toSorted((a, b) => start(a) - start(b));
  const position = order.indexOf(index);
  return [position - 1, position].some((at) => {
    const [first, second] = [order[at], order[at + 1]];
    const gap = first === undefined || second === undefined ? undefined : rendering.between(first, second);
    if (gap === undefined) return false;
    const opener = messages[second ?? -1]?.["role"] === "user" ? turns?.userSign : undefined;
    return opener === undefined ? !/\p{L}/u.test(gap) : countAtom(gap, opener) === 0;
  });
}

export function roleFacts(prober: Prober, turns: Turns | undefined) {
  const placement = (conversation: ChatRequest, index: number): Fact<ProfileValue<"system">> => {
    const probe = prober.probe(conversation);
    if (!probe.rendering) return fact(probe, "rejected");
    const { messages } = conversation;
    const instructions = survival(
      probe,
      ({ message = -1 }) => messages[message]?.["role"] === messages[index]?.["role"],
    );
    if (instructions.value === "dropped") return fact(probe, "dropped");
    return fact(probe, sharesTurn(probe.rendering, index, turns) ? "folded" : "own-turn");
  };
  const lateSystem = [placement(SAMPLES.lateSystem, 3), placement(SAMPLES.onlyLateSystem, 2)] as const;
  return {
    system: placement(SAMPLES.system, 0),
    system_with_tools: placement(SAMPLES.systemWithTools, 0),
    system_in_tool_loop: placement(SAMPLES.systemResult, 0),
    several_systems: placement(SAMPLES.severalSystems, 1),
    late_system: lateSystem.find(({ value }) => value === "dropped") ?? worst("own-turn", ...lateSystem),
    developer: placement(SAMPLES.developer, 0),
    unknown_role: survival(prober.probe(RARE_SAMPLES.unknownRole), inMessage(2)),
    multi_turn: survival(prober.probe(SAMPLES.long)),
    consecutive_users: survival(prober.probe(SAMPLES.consecutiveUsers)),
    assistant_first: survival(prober.probe(SAMPLES.assistantFirst)),
  };
}
