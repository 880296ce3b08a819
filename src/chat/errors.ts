import { BaseError } from "../jinja/base-error.ts";

/** Something the user can put right. The message gives the cause and the remedy; commands exit 2. */
export class ChatgateError extends BaseError {
  override name = "ChatgateError";
}

/** A request that transformers refuses before or after running the template. */
export class RequestError extends BaseError {
  override name = "RequestError";
}

export function messageOf(error: unknown): string {
  return error instanceof Error ? error.message : String(error);
}
