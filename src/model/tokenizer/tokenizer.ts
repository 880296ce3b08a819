import type { Range } from "../../jinja/syntax/ast.ts";
import type { Definition } from "./definition.ts";

export interface Token extends Range {
  readonly id: number;
  /** The token decoded for people to read; bytes of a partial character appear as `<0xE2>`. */
  readonly piece: string;
  /** An added token of the vocabulary, special or not. */
  readonly control: boolean;
}

export interface AddedToken {
  readonly id: number;
  readonly content: string;
  readonly special: boolean;
  /** It lies past the vocabulary that text is otherwise split into. */
  readonly appended: boolean;
}

export interface Vocabulary {
  readonly addedTokens: readonly AddedToken[];
  /** The ids that `add_special_tokens=True` puts before a text. */
  readonly prefixIds: readonly number[];
}

/** What `pieces` gives for an id outside the vocabulary. */
export const missingPiece = (id: number): string => `<no token ${id}>`;

/** Tokenizes as `AutoTokenizer` does with `add_special_tokens=False`. Concurrent calls run in parallel. */
export interface Tokenizer {
  /** The same for any two tokenizers that behave alike, wherever their files are. */
  readonly key: string;
  /** Ranges are UTF-16 offsets into `text`. */
  tokenize(text: string): Promise<Token[]>;
  /** The ids of `tokenize`, for much less work. */
  ids(text: string): Promise<number[]>;
  /** As `tokenize`, but a control token that overlaps one of the `plain` ranges is read as ordinary text. */
  tokenizeWithPlainText(text: string, plain: readonly Range[]): Promise<Token[]>;
  pieces(ids: readonly number[]): Promise<string[]>;
  vocabulary(): Promise<Vocabulary>;
  /**
   * What it is built from. This may read its files again.
   * @internal
   */
  definition(): Definition;
  /** Frees the loaded vocabulary. A later call loads it again. */
  release(): Promise<void>;
}
