import type { ChatRequest } from "../../chat/request.ts";

/** What a renderer made of a case. With none of the fields, it could not express the case. */
export interface Answer {
  readonly text?: string | undefined;
  readonly ids?: readonly number[] | undefined;
  readonly error?: string | undefined;
}

/** An engine's own answer, accepted with `record --engine`. */
export interface AcceptedAnswer extends Answer {
  readonly engine: string;
  readonly reason: string;
}

export interface Golden extends Answer {
  readonly request: ChatRequest;
  readonly now?: string | undefined;
  readonly accepted?: readonly AcceptedAnswer[] | undefined;
}
