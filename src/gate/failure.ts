import { ChatgateError, messageOf } from "../chat/errors.ts";

/** What to tell the user about a thrown value. A stack trace is shown only on request. */
export function failureText(error: unknown): string {
  if (error instanceof ChatgateError) return error.message;
  if (process.env["CHATGATE_DEBUG"] && error instanceof Error) return error.stack ?? error.message;
  return `unexpected failure: ${messageOf(error)}. Set CHATGATE_DEBUG=1 to see where it happened.`;
}
