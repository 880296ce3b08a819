import { ChatgateError, messageOf } from "../../chat/errors.ts";
import type { Range } from "../../jinja/syntax/ast.ts";
import { ModelFolder } from "../model-folder.ts";
import { defineTokenizer, type Definition } from "./definition.ts";
import { encodeNative, loadNative, type Match, type NativeTokenizer } from "./native.ts";
import { readablePiece } from "./piece.ts";
import { SelectiveTokenizer } from "./selective.ts";
import { readSettings } from "./settings.ts";
import type { AddedToken, Vocabulary } from "./tokenizer.ts";

/** Where a tokenizer's files are, and what they defined when the model was opened. */
export interface TokenizerSource {
  readonly key: string;
  readonly path: string;
  readonly repository: string | undefined;
}

/** Plain JSON both ways, to pass between processes and to be cached. */
export type Question =
  | { readonly kind: "tokens"; readonly text: string; readonly plain: readonly Range[] }
  | { readonly kind: "pieces"; readonly ids: readonly number[] }
  | { readonly kind: "vocabulary" };

export interface Answers {
  readonly tokens: readonly (readonly [id: number, start: number, end: number, piece: string, control: boolean])[];
  readonly pieces: string[];
  readonly vocabulary: Vocabulary;
}

export type Answer = Answers[keyof Answers];

/** A loaded vocabulary. */
export class Backend {
  readonly #definition: Definition;
  readonly #file: string;
  readonly #native: NativeTokenizer;
  readonly #added = new Map<number, AddedToken>();
  readonly #pieces = new Map<number, string>();
  #selective: SelectiveTokenizer | undefined;

  constructor({ key, path, repository }: TokenizerSource) {
    const folder = new ModelFolder(path, { repository });
    const definition = defineTokenizer(folder, readSettings(folder));
    if ("reason" in definition || definition.key !== key) {
      throw new ChatgateError(`the tokenizer files in ${path} changed while they were in use. Try again.`);
    }
    this.#definition = definition;
    this.#file = folder.file(definition.file.names.join(" or "));
    this.#native = loadNative(definition, definition.behaviour.addedTokens, this.#file);
    const size = this.#native.getVocabSize(false);
    for (const { content, special } of definition.behaviour.addedTokens) {
      const id = this.#native.tokenToId(content);
      if (id !== null) this.#added.set(id, { id, content, special, appended: id >= size });
    }
  }

  async answer(question: Question): Promise<Answer> {
    try {
      if (question.kind === "pieces") return question.ids.map((id) => this.#piece(id));
      if (question.kind === "vocabulary")
        return { addedTokens: [...this.#added.values()], prefixIds: await this.#prefixIds() };
      const matches = await this.#encode(question.text, question.plain);
      return matches.map(({ id, start, end }) => [id, start, end, this.#piece(id), this.#added.has(id)] as const);
    } catch (error) {
      throw new ChatgateError(`${this.#file} cannot tokenize this text: ${messageOf(error)}`);
    }
  }

  async #encode(text: string, plain: readonly Range[]): Promise<Match[]> {
    const { splitsSpecialTokens, unsupportedText } = this.#definition.behaviour;
    if (unsupportedText && text.includes(unsupportedText)) {
      throw new Error(`${unsupportedText} switches its class to a mode that chatgate does not reproduce`);
    }
    const matches = await encodeNative(this.#native, text);
    if (plain.length === 0 && !splitsSpecialTokens) return matches;

    const isPlain = overlapping(text, plain);
    const added = matches.filter(({ id }) => this.#added.has(id));
    const kept = added.filter(
      (match) => !isPlain(match) && !(splitsSpecialTokens && this.#added.get(match.id)?.special),
    );
    if (kept.length === added.length) return matches;
    this.#selective ??= new SelectiveTokenizer(this.#definition, this.#native, this.#file);
    const forged = new Set(added.filter(isPlain).map(({ id }) => id));
    const selected = await this.#selective.encode(text, kept);
    return selected.flatMap((match) => (forged.has(match.id) && isPlain(match) ? this.#spelledOut(match) : match));
  }

  /** Some vocabularies can merge ordinary characters back into a control token. */
  #spelledOut(match: Match): Match[] {
    const characters = Array.from(this.#native.idToToken(match.id) ?? "");
    const ids = characters.map((character) => this.#native.tokenToId(character));
    return ids.every((id) => id !== null) ? ids.map((id) => ({ ...match, id })) : [match];
  }

  #piece(id: number): string {
    let piece = this.#added.get(id)?.content ?? this.#pieces.get(id);
    if (piece === undefined) {
      const token = this.#native.idToToken(id);
      piece = token === null ? `<no token ${id}>` : readablePiece(token, this.#definition.behaviour.byteLevel);
      this.#pieces.set(id, piece);
    }
    return piece;
  }

  async #prefixIds(): Promise<number[]> {
    const { prefix } = this.#definition.behaviour;
    if (prefix !== undefined) return [this.#native.tokenToId(prefix)].filter((id) => id !== null);
    const encoding = await this.#native.encode("a", null, { addSpecialTokens: true });
    const first = encoding.getSpecialTokensMask().indexOf(0);
    return encoding.getIds().slice(0, first === -1 ? undefined : first);
  }
}

/** Tests whether a match holds any character of `ranges`, other than spaces that it swallowed. */
function overlapping(text: string, ranges: readonly Range[]): (match: Range) => boolean {
  const marked = new Uint8Array(text.length);
  for (const { start, end } of ranges) marked.fill(1, start, end);
  return ({ start, end }) => marked.subarray(start, end).some((mark, index) => mark && text[start + index]?.trim());
}
