import type { RenderOptions } from "../chat/chat-template.ts";
import { ChatgateError } from "../chat/errors.ts";
import { fieldName } from "../conversation/paths.ts";
import type { RequestInput } from "../chat/request.ts";
import { LoadedModel, type Model } from "../model/loaded-model.ts";

/** Text in a request that the tokenizer reads as a control token. */
export interface ControlTokenMatch {
  /** The token's spelling, such as `<|im_end|>`. */
  readonly token: string;
  readonly id: number;
  /** Where it was typed, such as `messages[1].content`. */
  readonly field: string;
  /** The same as steps: `["messages", 1, "content"]`. */
  readonly path: readonly (string | number)[];
}

/**
 * Each control token that the request's own text would put into the prompt, in the prompt's order. These are the
 * ones that `encode` with `plainText` reads as text. Throws as `encode` does.
 */
export async function findControlTokens(
  model: Model,
  request: RequestInput,
  options?: RenderOptions,
): Promise<ControlTokenMatch[]> {
  if (!(model instanceof LoadedModel)) throw new ChatgateError("findControlTokens needs a model from loadModel");
  const { forged } = await model.findForged(request, options);
  return forged.map(({ id, content, span: { origin } }) => {
    const path = origin.kind === "input" ? [...origin.path] : [];
    return { token: content, id, field: fieldName(path), path };
  });
}
