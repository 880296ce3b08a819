// The parts of a request in OpenAI's shape. A template may read any other key, so each type allows more.
import type { JsonObject } from "../jinja/json.ts";

/** One of the usual values, which an editor offers, or any other. */
type Usually<Known extends string> = Known | (string & {});

export interface Message extends JsonObject {
  readonly role: Usually<"system" | "developer" | "user" | "assistant" | "tool">;
  readonly content?: string | readonly ContentPart[] | null | undefined;
  readonly reasoning_content?: string | null | undefined;
  readonly tool_calls?: readonly ToolCall[] | null | undefined;
  /** In a tool's result, the call that it answers. */
  readonly tool_call_id?: string | undefined;
  readonly name?: string | undefined;
}

export interface ContentPart extends JsonObject {
  readonly type: Usually<"text" | "image" | "image_url" | "audio" | "input_audio" | "video">;
  readonly text?: string | undefined;
}

export interface ToolCall extends JsonObject {
  readonly id?: string | undefined;
  readonly type?: Usually<"function"> | undefined;
  readonly function: FunctionCall;
}

export interface FunctionCall extends JsonObject {
  readonly name: string;
  /** An object for transformers; servers take JSON text, and parse it. */
  readonly arguments: JsonObject | string;
}

export interface Tool extends JsonObject {
  readonly type: Usually<"function">;
  readonly function: FunctionDefinition;
}

export interface FunctionDefinition extends JsonObject {
  readonly name: string;
  readonly description?: string | undefined;
  /** A JSON Schema. */
  readonly parameters?: JsonObject | undefined;
}
