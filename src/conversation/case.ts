import type { ChatRequest } from "../chat/request.ts";
import type { Edition } from "../edition.ts";

/** What a user's case demands of its own prompt. */
export interface Invariants {
  readonly endsWith?: string | undefined;
  /** Each text, and exactly how many times it appears. */
  readonly contains?: readonly { readonly text: string; readonly times?: number | undefined }[] | undefined;
  readonly excludes?: readonly string[] | undefined;
  readonly idsEndWith?: readonly number[] | undefined;
}

export interface Case {
  readonly name: string;
  readonly kind: "built-in" | "user" | "generated";
  /** With the config's variables already in `chat_template_kwargs`. */
  readonly request: ChatRequest;
  /** The edition that brought a built-in case. */
  readonly since?: Edition | undefined;
  /** Local time, for a generated case that needs another clock than the fixed one. */
  readonly now?: string | undefined;
  /** The case file, for a user's case. */
  readonly file?: string | undefined;
  /** Signs that the file does not say what its author meant, each with its remedy. */
  readonly slips?: readonly string[] | undefined;
  readonly expectsRefusal?: boolean | undefined;
  readonly invariants?: Invariants | undefined;
}
