import type { JsonObject } from "../jinja/json.ts";

/** A request in the shape servers use. Other keys, such as `id` or `model`, do not affect the prompt. */
export interface ChatRequest extends JsonObject {
  readonly messages: readonly JsonObject[];
  readonly tools?: readonly JsonObject[] | null;
  readonly documents?: readonly JsonObject[] | null;
  readonly add_generation_prompt?: boolean;
  /** `true` continues `content`; a string names another field of the last message. */
  readonly continue_final_message?: boolean | string;
  readonly chat_template_kwargs?: JsonObject | null;
}
