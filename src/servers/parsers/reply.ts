import type { JsonObject } from "../../jinja/json.ts";

/** What a server's parsers are given when the model has stopped. */
export interface Reply {
  /** The end of the prompt: all that follows the user's text. */
  readonly prompt: string;
  /** What the model wrote, without its stop token. */
  readonly text: string;
  /** The request's `chat_template_kwargs`. */
  readonly variables: JsonObject;
  readonly tools: readonly JsonObject[];
}

export interface ParsedCall {
  readonly name: unknown;
  readonly arguments: unknown;
}

export interface Split {
  readonly reasoning: string;
  /** What is returned as the answer, or handed to the tool parser. */
  readonly content: string;
}

export type CallReader = (reply: Pick<Reply, "text" | "tools"> & Partial<Reply>) => ParsedCall[];
export type ReasoningReader = (reply: Reply) => Split;
