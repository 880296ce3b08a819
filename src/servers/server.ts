import type { ChatTemplate } from "../chat/chat-template.ts";
import type { ModelFiles, TemplateCopy } from "../model/model.ts";
import type { Given } from "./body.ts";
import type { DraftObject, DraftText } from "./draft.ts";
import type { ServerName } from "./names.ts";

/** What a server does between an HTTP body and the prompt. */
export interface Server {
  readonly name: ServerName;
  /** The release whose behaviour this is. */
  readonly version: string;
  /** It has been compared with the real program. */
  readonly tested: boolean;
  /** What the server builds this model's prompts with, such as "Harmony", where that is no template. */
  bypass?(files: ModelFiles): string | undefined;
  /** A warning, where the source does not show whether the server would use its template. */
  doubt?(files: ModelFiles): string | undefined;
  /** The template for a body, where that is not the one that transformers picks. */
  select?(body: Given, files: ModelFiles): TemplateCopy | undefined;
  /** Spellings of the tokens that the server's tokenizer puts around a prompt. */
  addedEnds?(files: ModelFiles): { readonly first?: string | undefined; readonly last?: string | undefined };
  /** What the server does once for a template. Throws a refusal if it would not start with it. */
  load(copy: TemplateCopy, files: ModelFiles): ServedTemplate;
}

export interface ServedTemplate {
  readonly template: ChatTemplate;
  /** Throws a `BodyRefusal` where the server answers with an error before it renders. */
  prepare(body: Given, now: Date): Prepared;
}

export interface Prepared {
  /** The request that reaches the template. */
  readonly request: DraftObject;
  /** Tried instead if the template fails on `request`. */
  readonly fallback?: Prepared | undefined;
  /** For a server that edits the template's output: the part that it keeps, and what it appends. */
  readonly finish?: ((rendered: string) => Finish) | undefined;
}

export interface Finish {
  readonly start?: number | undefined;
  readonly end?: number | undefined;
  readonly ending?: DraftText | undefined;
}
