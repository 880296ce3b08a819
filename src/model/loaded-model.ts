import { attempt, type Attempt } from "../chat/attempt.ts";
import { ChatTemplate, type RenderOptions, type TraceOptions } from "../chat/chat-template.ts";
import { ChatgateError, RequestError } from "../chat/errors.ts";
import { assertRequest, promptRequest, type ChatRequest, type RequestInput } from "../chat/request.ts";
import type { Trace } from "../jinja/trace.ts";
import { forgedTokens, type ForgedToken } from "./forged.ts";
import { assistantMask, overlapMask } from "./mask.ts";
import type { ModelFiles, TemplateCopy } from "./model.ts";
import type { Token, Tokenizer } from "./tokenizer/tokenizer.ts";
import type { JsonObject } from "../jinja/json.ts";
import { ownTemplates } from "./template-copy.ts";
import { bracketedTokens, SANITIZE, withBrackets } from "./sanitized.ts";
import { NEWER_TRANSFORMERS } from "../chat/transformers.ts";

export interface EncodeOptions extends RenderOptions {
  /** Reads a control token typed into a message, tool or document as ordinary text. The template's own stay. */
  readonly plainText?: boolean | undefined;
}

export interface MaskedIds {
  readonly ids: number[];
  /** 1 for each id inside a `generation` block. */
  readonly mask: number[];
}

/** What a server's tokenizer puts around the ids of a prompt's text. */
export interface AddedIds {
  readonly first: readonly number[];
  readonly last: readonly number[];
}

/** A model's templates and tokenizer, used as `apply_chat_template` uses them. */
export interface Model {
  /** Why the chosen server may build another prompt than ours. Usually empty. */
  readonly caveats: readonly string[];
  /** The prompt, from the template that transformers would pick. */
  render(request: RequestInput, options?: RenderOptions): string;
  encode(request: RequestInput, options?: EncodeOptions): Promise<number[]>;
  encodeWithMask(request: RequestInput, options?: RenderOptions): Promise<MaskedIds>;
}

/** @internal */
export class LoadedModel implements Model {
  readonly files: ModelFiles;
  readonly tokenizer: Tokenizer | undefined;
  /** Renders every request, where there is one. */
  readonly forced: TemplateCopy | undefined;
  #compiled = new Map<string, Attempt<ChatTemplate>>();

  constructor(files: ModelFiles, forced = files.templates.find((copy) => copy.role === "override")) {
    this.files = files;
    this.tokenizer = files.tokenizer.available ? files.tokenizer.tokenizer : undefined;
    this.forced = forced;
  }

  get caveats(): readonly string[] {
    return [];
  }

  /** The model as transformers runs it, whatever server it is behind. */
  get unserved(): LoadedModel {
    return this;
  }

  /** Throws a `RequestError` for what is not shaped like a request. */
  checked(request: RequestInput): ChatRequest {
    assertRequest(request);
    return request;
  }

  /** What a client sends for a conversation that is written for transformers. */
  bodyFor(conversation: ChatRequest): ChatRequest {
    return conversation;
  }

  /** Only the keys that affect the prompt, with `variables` as defaults for the request's own. */
  deployed(request: ChatRequest, variables: JsonObject = {}): ChatRequest {
    return promptRequest(request, variables);
  }

  /** The same model, rendering every request with `copy`. */
  using(copy: TemplateCopy): LoadedModel {
    const model = new LoadedModel(this.files, copy);
    model.#compiled = this.#compiled;
    return model;
  }

  select(request: RequestInput): TemplateCopy {
    assertRequest(request);
    if (this.forced) return this.forced;
    const loaded = ownTemplates(this.files);
    const named = (name: string): TemplateCopy | undefined => loaded.find((copy) => copy.name === name);
    const copy = (request.tools == null ? undefined : named("tool_use")) ?? named("default");
    if (copy) return copy;
    if (loaded.length === 0) throw new RequestError("the model has no chat template that transformers loads");
    throw new RequestError(`the model has no default template, only ${loaded.map(({ name }) => name).join(", ")}`);
  }

  compiled({ pin, text }: TemplateCopy): ChatTemplate {
    const { specialTokens, transformers } = this.files;
    const result = this.#compiled.get(pin) ?? attempt(() => new ChatTemplate(text, { specialTokens, transformers }));
    this.#compiled.set(pin, result);
    if ("refusal" in result) throw result.refusal;
    return result.value;
  }

  render(request: RequestInput, options?: RenderOptions): string {
    return this.compiled(this.select(request)).render(request, options);
  }

  trace(request: RequestInput, options?: TraceOptions): Trace {
    return this.compiled(this.select(request)).trace(request, options);
  }

  async encode(request: RequestInput, { now, plainText }: EncodeOptions = {}): Promise<number[]> {
    const tokenizer = this.#requiredTokenizer();
    if (!plainText) return this.promptIds(await this.tokensOf(this.render(request, { now }), request, { now }));
    const { text, tokens, forged } = await this.findForged(request, { now });
    return this.promptIds(forged.length === 0 ? tokens : await tokenizer.tokenizeWithPlainText(text, forged));
  }

  /** The tokens of `text`, which is the request's prompt. */
  async tokensOf(text: string, request: RequestInput, options?: RenderOptions): Promise<Token[]> {
    const tokenizer = this.#requiredTokenizer();
    const { sanitizing, transformers } = this.files;
    if (transformers !== NEWER_TRANSFORMERS || this.unserved !== this) return tokenizer.tokenize(text);
    assertRequest(request);
    if (!(request.chat_template_kwargs?.[SANITIZE] ?? sanitizing?.byDefault)) return tokenizer.tokenize(text);
    const { addedTokens } = await tokenizer.vocabulary();
    const bracketed = withBrackets(request, addedTokens, sanitizing?.tokens, this.select(request).text);
    return bracketedTokens(this.render(bracketed, options), tokenizer);
  }

  addedIds(): Promise<AddedIds> {
    return Promise.resolve({ first: [], last: [] });
  }

  /** The ids that reach the model, from the tokens of a prompt's text. */
  async promptIds(tokens: readonly Token[]): Promise<number[]> {
    const { first, last } = await this.addedIds();
    return first.concat(
      tokens.map(({ id }) => id),
      last,
    );
  }

  /** The prompt, its ordinary tokens, and the control tokens among them that `plainText` reads as text. */
  async findForged(
    request: RequestInput,
    options?: RenderOptions,
  ): Promise<{ text: string; tokens: Token[]; forged: ForgedToken[] }> {
    const tokenizer = this.#requiredTokenizer();
    const trace = this.trace(request, options);
    const tokens = await tokenizer.tokenize(trace.text);
    const forged = await forgedTokens(trace, tokens, { tokenizer, source: this.select(request).text });
    return { text: trace.text, tokens, forged };
  }

  async encodeWithMask(request: RequestInput, { now }: RenderOptions = {}): Promise<MaskedIds> {
    assertRequest(request);
    if (request.continue_final_message) {
      throw new RequestError("continue_final_message cannot be combined with an assistant mask");
    }
    const trace = this.trace(request, { now });
    const tokens = await this.#requiredTokenizer().tokenize(trace.text);
    const { first, last } = await this.addedIds();
    const mask = first
      .map(() => 0)
      .concat(
        (this.files.transformers === NEWER_TRANSFORMERS ? overlapMask : assistantMask)(trace, tokens),
        last.map(() => 0),
      );
    return { ids: await this.promptIds(tokens), mask };
  }

  #requiredTokenizer(): Tokenizer {
    const access = this.files.tokenizer;
    if (!access.available) throw new ChatgateError(`cannot compute ids for ${this.files.path}: ${access.reason}`);
    return access.tokenizer;
  }
}
