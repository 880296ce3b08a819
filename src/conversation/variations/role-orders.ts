import type { Case } from "../case.ts";
import type { JsonObject } from "../../jinja/json.ts";
import { generated } from "./text.ts";
import { CALL, QUESTION, reasoned, RESULT, SYSTEM } from "../samples.ts";
import { assistant } from "../builders.ts";

const TURNS: readonly [name: string, message: JsonObject][] = [
  ["system", SYSTEM],
  ["user", QUESTION],
  ["reply", assistant("<think>\nThey are waiting.\n</think>\n\nOn its way.")],
  ["call", reasoned({ ...CALL, content: "<think>\nWhich one?\n</think>\n\nOne moment." })],
  ["result", RESULT],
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
