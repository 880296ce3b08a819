import { BulkEncoder, sharedLength } from "../../model/tokenizer/bulk-encoder.ts";
import { LoadedModel } from "../../model/loaded-model.ts";
import { EditBlame } from "../../probe/edit-blame.ts";
import { openNamed, type NamedOptions } from "../open-named.ts";
import { serverOf } from "../../servers/served-model.ts";
import type { ChatRequest } from "../../chat/request.ts";
import { attempt } from "../../chat/attempt.ts";
import { firstDifference } from "../../probe/difference.ts";
import { blamed } from "../../probe/blame.ts";

export interface Change {
  readonly message: string;
  readonly line?: number;
}

const MOST_REMEMBERED = 2000;

/** Says whether another model or template changes a row's prompt, and which of its lines does. */
export class Against {
  readonly #own: LoadedModel;
  readonly #other: LoadedModel;
  readonly #now: Date;
  readonly #blames = new Map<string, EditBlame>();
  readonly #lines = new Map<string, number | undefined>();
  /** Only where the two tokenize differently. */
  readonly #encoder: BulkEncoder | undefined;

  static async open(own: LoadedModel, source: string, options: NamedOptions, now: Date): Promise<Against> {
    const server = serverOf(own)?.name;
    const { config, progress, transformers } = options;
    const { model } = await openNamed(source, { config, progress, transformers, server });
    // A bare template is tried on the same model, with its special tokens.
    const [bare] = model.files.kind === "template" ? model.files.templates : [];
    const other = bare ? own.using(bare) : model;
    const differs = own.tokenizer && other.tokenizer && own.tokenizer.key !== other.tokenizer.key;
    return new Against(own, other, now, differs ? new BulkEncoder(other.tokenizer) : undefined);
  }

  private constructor(own: LoadedModel, other: LoadedModel, now: Date, encoder: BulkEncoder | undefined) {
    this.#own = own;
    this.#other = other;
    this.#now = now;
    this.#encoder = encoder;
  }

  /** `text` is undefined where the audited model refuses the request. */
  async changeOf(
    request: ChatRequest,
    text: string | undefined,
    ids: Uint32Array | undefined,
  ): Promise<Change | undefined> {
    const result = attempt(() => this.#other.render(request, { now: this.#now }));
    if ("refusal" in result) {
      const line = "line" in result.refusal ? result.refusal.line : undefined;
      return text === undefined ? undefined : { message: "the request is now refused", ...(line && { line }) };
    }
    if (text === undefined) return { message: "the request is no longer refused" };
    if (text !== result.value) {
      const line = this.#lineOf(request, firstDifference(text, result.value));
      return { message: "the prompt changes", ...(line && { line }) };
    }
    const [other] = (ids && (await this.#encoder?.encode([text]))) ?? [];
    if (!ids || !other || sharedLength(ids, other) === Math.max(ids.length, other.length)) return undefined;
    return { message: "the text is the same, but its ids change" };
  }

  close(): Promise<void> | undefined {
    return this.#encoder?.close();
  }

  /** Undoing each edit takes many renders, so rows that first differ at the same places of both templates share it. */
  #lineOf(request: ChatRequest, offset: number): number | undefined {
    const conversation = { request, now: this.#now.toISOString() };
    const places = [this.#own, this.#other].map((model) => blamed(model, conversation, offset));
    const key = JSON.stringify(places);
    if (!this.#lines.has(key)) {
      const [old, copy] = [this.#own.select(request), this.#other.select(request)];
      const blame = this.#blames.get(old.pin + copy.pin) ?? new EditBlame(this.#other, copy, old.text);
      this.#blames.set(old.pin + copy.pin, blame);
      if (this.#lines.size >= MOST_REMEMBERED) this.#lines.clear();
      this.#lines.set(key, (blame.placeFor(conversation) ?? places[1])?.line);
    }
    return this.#lines.get(key);
  }
}
