import { isJsonArray, isJsonObject, type Json, type JsonObject } from "../../jinja/json.ts";

/** A message with its position in the application's request, which merging does not change. */
export interface Entry {
  readonly message: JsonObject;
  readonly index: number;
}

export function isInstruction({ message }: Entry): boolean {
  return message["role"] === "system" || message["role"] === "developer";
}

export function callsOf({ tool_calls: calls }: JsonObject): readonly Json[] {
  return isJsonArray(calls) ? calls : [];
}

/** The text of a string or a text part. */
export function textOf(piece: Json | undefined): string | undefined {
  const text = isJsonObject(piece) && piece["type"] === "text" ? piece["text"] : piece;
  return typeof text === "string" ? text : undefined;
}

/** Servers also spell these `image_url`, `input_audio` and so on. */
export function mediumOf(part: Json): "image" | "audio" | "video" | undefined {
  const type = isJsonObject(part) && typeof part["type"] === "string" ? part["type"] : "";
  return (["image", "audio", "video"] as const).find((name) => type.includes(name));
}

/** Content as a list of strings and parts. */
export function piecesOf({ content }: JsonObject): readonly Json[] {
  if (content == null) return [];
  return isJsonArray(content) ? content : [content];
}

export function isBlank(message: JsonObject): boolean {
  return piecesOf(message).every((piece) => textOf(piece)?.trim() === "");
}
