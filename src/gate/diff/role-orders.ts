import { callId, toolCall } from "../../conversation/builders.ts";
import type { Case } from "../../conversation/case.ts";
import type { JsonObject } from "../../jinja/json.ts";
import { generated } from "./conversations.ts";

const CALL = toolCall(callId(1), "track_order", { order: "A17" });

const TURNS: readonly [name: string, message: JsonObject][] = [
  ["system", { role: "system", content: "Answer briefly." }],
  ["user", { role: "user", content: "Where is it?" }],
  ["reply", { role: "assistant", content: "<think>\nThey are waiting.\n</think>\n\nOn its way." }],
  [
    "call",
    {
      role: "assistant",
      content: "<think>\nWhich one?\n</think>\n\nOne moment.",
      reasoning_content: "Look it up.",
      tool_calls: [CALL],
    },
  ],
  ["result", { role: "tool", name: "track_order", tool_call_id: callId(1), content: "Tartu" }],
];

function ordersOf(length: number): (typeof TURNS)[] {
  return length === 0 ? [[]] : ordersOf(length - 1).flatMap((order) => TURNS.map((turn) => [...order, turn]));
}

/** Every order of up to three turns. Two conditions can each have both branches reached, and still disagree. */
export const ROLE_ORDERS: readonly Case[] = [1, 2, 3].flatMap(ordersOf).map((order) => {
  const messages = order.map(([, message]) => message);
  const name = order.map(([turn]) => turn).join("-");
  return generated(name, { messages, add_generation_prompt: messages.at(-1)?.["role"] !== "assistant" });
});
