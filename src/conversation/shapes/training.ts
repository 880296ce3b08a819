// Rows that keep the prompt and what is learnt from it in columns of their own.
import { stringifyJson } from "../../chat/json.ts";
import { isJsonArray, isJsonObject, type Json, type JsonObject } from "../../jinja/json.ts";
import { assistant, user } from "../builders.ts";
import { isMessage } from "./envelopes.ts";
import { decoded, objectsIn, textAt, unreadable } from "./pieces.ts";

const PAIRS = [
  ["chosen", "rejected"],
  ["preferred_output", "non_preferred_output"],
  ["chosen_messages", "rejected_messages"],
] as const;

export const REPLY_COLUMNS = [...PAIRS.flat(), "completion", "output", "response"];

const MESSAGES_AS_TEXT = /^\s*\[\s*\{\s*"(?:role|content|from)"/;

/** Plain text is one message of `role`. */
export function turnsIn(value: Json | undefined, name: string, role: string): JsonObject[] {
  if (isPlainText(value)) return [{ role, content: value }];
  if (isJsonObject(value) && isMessage(value)) return [value];
  if (value == null || typeof value === "string" || isJsonArray(value)) return objectsIn(value, name);
  return unreadable(`${name} must be text or messages`);
}

/** A `response` that is no text is what a server sent back, and no part of the row's conversation. */
export function replyIn({ completion, output, response }: JsonObject): JsonObject[] | undefined {
  if (completion != null) return turnsIn(completion, '"completion"', "assistant");
  if (output != null) return turnsIn(output, '"output"', "assistant");
  return typeof response === "string" ? turnsIn(response, '"response"', "assistant") : undefined;
}

export const isPlainText = (value: Json | undefined): boolean =>
  typeof value === "string" && !MESSAGES_AS_TEXT.test(value);

/** The preferred continuation and the other, where the row is a preference. */
export function alternativesIn(row: JsonObject): JsonObject[][] | undefined {
  const pair = PAIRS.find((keys) => keys.some((key) => row[key] != null && typeof row[key] !== "boolean"));
  if (pair?.some((key) => row[key] == null)) unreadable(`a preference needs both "${pair[0]}" and "${pair[1]}"`);
  return pair?.map((key) => turnsIn(row[key], `"${key}"`, "assistant"));
}

/** Only the completion is trained. Some data sets repeat the prompt at its start. */
export function completed(prompt: readonly JsonObject[], completion: readonly JsonObject[]): JsonObject[] {
  const said = (turn: JsonObject | undefined): string => stringifyJson([turn?.["role"], turn?.["content"]]);
  const question = prompt.findLast(({ role }) => role === "user");
  const isWhole =
    completion.length > 1 &&
    completion[0]?.["role"] !== "assistant" &&
    completion.some((turn) => said(turn) === said(question));
  const isOpening = (turn: JsonObject | undefined): boolean => turn?.["role"] === "system";
  if (isWhole) return [...(isOpening(completion[0]) ? [] : prompt.slice(0, 1).filter(isOpening)), ...completion];
  if (prompt.length === 0 && completion.length === 1)
    unreadable("the row has a reply but no prompt; raw text needs no template");
  const isReply = (turn: JsonObject): boolean => turn["role"] === "assistant" || turn["from"] === "gpt";
  return [...prompt.map((turn) => (isReply(turn) ? { ...turn, weight: 0 } : turn)), ...completion];
}

/** Alpaca's history and instruction. The input follows on a new line, as in LLaMA-Factory. */
export function alpacaPrompt(row: JsonObject): JsonObject[] {
  const pairs = decoded(row["history"], '"history"') || [];
  const history = (isJsonArray(pairs) ? pairs : [pairs]).flatMap((pair) =>
    isJsonArray(pair) && pair.length === 2
      ? [user(textAt(pair[0], '"history"')), assistant(textAt(pair[1], '"history"'))]
      : unreadable('"history" must be a list of pairs'),
  );
  const texts = ["instruction", row["input"] == null ? "context" : "input"].map((key) =>
    textAt(row[key] ?? "", `"${key}"`),
  );
  return [...history, user(texts.filter(Boolean).join("\n"))];
}
