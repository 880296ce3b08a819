import { ChatgateError, messageOf } from "../../chat/errors.ts";
import type { Range } from "../../jinja/syntax/ast.ts";
import type { Behaviour, Definition, Unsupported } from "./definition.ts";
import { NativeEncoder, recipeOf, type Encoder, type Match, type Recipe } from "./native.ts";
import { indexOf, PartialEncoder } from "./partial-encoder.ts";
import { readablePiece } from "./piece.ts";
import { SelectiveTokenizer } from "./selective.ts";
import type { TokenRule } from "./settings.ts";
import { missingPiece, type AddedToken, type Vocabulary } from "./tokenizer.ts";
import { TableIndex } from "./table-index.ts";
import { dirname } from "node:path";

/** A tokenizer that is not loaded yet. */
export interface TokenizerSource {
  readonly key: string;
  /** The file to blame. */
  readonly where: string;
  /** It may read the files again, which can have changed since the model was opened. */
  readonly define: () => Definition | Unsupported;
}

export function definitionOf({ key, where, define }: TokenizerSource): Definition {
  const definition = define();
  if (!("reason" in definition) && definition.key === key) return definition;
  throw new ChatgateError(`the tokenizer files in ${dirname(where)} changed while they were in use. Try again.`);
}

/** Plain JSON both ways, to be cached. */
export type Question =
  | { readonly kind: "tokens"; readonly text: string; readonly plain: readonly Range[] }
  | { readonly kind: "ids"; readonly text: string }
  | { readonly kind: "pieces"; readonly ids: readonly number[] }
  | { readonly kind: "vocabulary" };

export interface Answers {
  readonly tokens: readonly (readonly [id: number, start: number, end: number, piece: string, control: boolean])[];
  readonly ids: number[];
  readonly pieces: string[];
  readonly vocabulary: Vocabulary;
}

export type Answer = Answers[keyof Answers];

/** A loaded vocabulary. */
export class Backend {
  readonly #behaviour: Behaviour;
  readonly #file: string;
  readonly #load: (tokens: readonly TokenRule[]) => Encoder;
  readonly #encoder: Encoder;
  readonly #added = new Map<number, AddedToken>();
  readonly #pieces = new Map<number, string>();
  #selective: SelectiveTokenizer | undefined;

  static async open(source: TokenizerSource, { whole }: { readonly whole?: boolean | undefined }): Promise<Backend> {
    const definition = definitionOf(source);
    return new Backend(definition, source.where, whole ? undefined : await indexOf(definition));
  }

  private constructor({ behaviour, tables }: Definition, file: string, index: TableIndex | undefined) {
    this.#behaviour = behaviour;
    this.#file = file;
    const recipeWith = (added: readonly TokenRule[]): Recipe => recipeOf(behaviour, added, file);
    this.#load = (added) =>
      index ? new PartialEncoder(recipeWith, added, index) : new NativeEncoder(recipeWith(added), tables().toString());
    this.#encoder = this.#load(behaviour.addedTokens);
    const { firstAppendedId = this.#encoder.size } = behaviour;
    for (const { content, special } of behaviour.addedTokens) {
      const id = this.#encoder.idOf(content);
      if (id !== undefined) this.#added.set(id, { id, content, special, appended: id >= firstAppendedId });
    }
  }

  async answer(question: Question): Promise<Answer> {
    try {
      if (question.kind === "pieces") return question.ids.map((id) => this.#piece(id));
      if (question.kind === "vocabulary")
        return { addedTokens: [...this.#added.values()], prefixIds: await this.#prefixIds() };
      if (question.kind === "ids") return await this.#ids(question.text);
      const matches = await this.#encode(question.text, question.plain);
      return matches.map(({ id, start, end }) => [id, start, end, this.#piece(id), this.#added.has(id)] as const);
    } catch (error) {
      throw new ChatgateError(`${this.#file} cannot tokenize this text: ${messageOf(error)}`);
    }
  }

  async #ids(text: string): Promise<number[]> {
    const { splitsSpecialTokens, unsupportedText } = this.#behaviour;
    if (splitsSpecialTokens || unsupportedText) return (await this.#encode(text, [])).map(({ id }) => id);
    return this.#encoder.ids(text);
  }

  async #encode(text: string, plain: readonly Range[]): Promise<Match[]> {
    const { splitsSpecialTokens, unsupportedText } = this.#behaviour;
    if (unsupportedText && text.includes(unsupportedText)) {
      throw new Error(`${unsupportedText} switches its class to a mode that chatgate does not reproduce`);
    }
    const matches = await this.#encoder.encode(text);
    if (plain.length === 0 && !splitsSpecialTokens) return matches;

    const isPlain = overlapping(text, plain);
    const added = matches.filter(({ id }) => this.#added.has(id));
    const kept = added.filter(
      (match) => !isPlain(match) && !(splitsSpecialTokens && this.#added.get(match.id)?.special),
    );
    if (kept.length === added.length) return matches;
    this.#selective ??= new SelectiveTokenizer(this.#behaviour, this.#encoder, this.#load);
    const forged = new Set(added.filter(isPlain).map(({ id }) => id));
    const selected = await this.#selective.encode(text, kept);
    return selected.flatMap((match) => (forged.has(match.id) && isPlain(match) ? this.#spelledOut(match) : match));
  }

  /** Some vocabularies can merge ordinary characters back into a control token. */
  #spelledOut(match: Match): Match[] {
    const characters = Array.from(this.#added.get(match.id)?.content ?? "");
    const ids = characters.map((character) => this.#encoder.idOf(character));
    return ids.every((id) => id !== undefined) ? ids.map((id) => ({ ...match, id })) : [match];
  }

  #piece(id: number): string {
    let piece = this.#added.get(id)?.content ?? this.#pieces.get(id);
    if (piece === undefined) {
      const token = this.#encoder.tokenOf(id);
      piece = token === undefined ? missingPiece(id) : readablePiece(token, this.#behaviour.byteLevel);
      this.#pieces.set(id, piece);
    }
    return piece;
  }

  async #prefixIds(): Promise<number[]> {
    const { prefix } = this.#behaviour;
    if (prefix !== undefined) return [this.#encoder.idOf(prefix)].filter((id) => id !== undefined);
    return this.#encoder.prefixIds();
  }
}

/** Tests whether a match holds any character of `ranges`, other than spaces that it swallowed. */
function overlapping(text: string, ranges: readonly Range[]): (match: Range) => boolean {
  const marked = new Uint8Array(text.length);
  for (const { start, end } of ranges) marked.fill(1, start, end);
  return ({ start, end }) => marked.subarray(start, end).some((mark, index) => mark && text[start + index]?.trim());
}
