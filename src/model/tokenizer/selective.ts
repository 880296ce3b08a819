import { randomUUID } from "node:crypto";
import type { Range } from "../../jinja/syntax/ast.ts";
import type { Behaviour } from "./definition.ts";
import type { Encoder, Match } from "./native.ts";
import type { TokenRule } from "./settings.ts";

/**
 * Matches added tokens only where it is told to. The library has no such switch, so this is a second copy of the
 * tokenizer whose added tokens have aliases that no text contains. Whole texts still pass through it at once, which
 * keeps the word-start marks of SentencePiece vocabularies where they belong.
 */
export class SelectiveTokenizer {
  readonly #encoder: Encoder;
  /** By the token's real id. */
  readonly #aliases = new Map<number, { readonly core: string; readonly alias: string }>();
  readonly #realIds = new Map<number | undefined, number>();

  constructor(behaviour: Behaviour, ordinary: Encoder, load: (tokens: readonly TokenRule[]) => Encoder) {
    const secret = randomUUID();
    const renamed = behaviour.addedTokens.map((token) => {
      const id = ordinary.idOf(token.content) ?? -1;
      // Spaces stay, so that offsets are trimmed as before. A token of nothing else needs no alias.
      const neverKept = behaviour.splitsSpecialTokens && token.special;
      const core = neverKept ? token.content : token.content.trim();
      const alias = core && `<${secret}:${id}>`;
      this.#aliases.set(id, { core, alias });
      return { id, rule: { ...token, content: token.content.replace(core, alias) } };
    });
    this.#encoder = load(renamed.map(({ rule }) => rule));
    for (const { id, rule } of renamed) this.#realIds.set(this.#encoder.idOf(rule.content), id);
  }

  /** `kept` are the matches of added tokens that stay, from the ordinary encoding of `text`. */
  async encode(text: string, kept: readonly Match[]): Promise<Match[]> {
    const matches = await this.#encodeAliased(text, kept);
    // A token that matched only beside one that is now text would come out as its alias, spelt out.
    const ends = new Set(matches.map(({ id, start, end }) => `${id}:${trimmedEnd(text, { start, end })}`));
    const holding = kept.filter(
      (match) => !this.#aliases.get(match.id)?.core || ends.has(`${match.id}:${trimmedEnd(text, match)}`),
    );
    return holding.length === kept.length ? matches : this.encode(text, holding);
  }

  async #encodeAliased(text: string, kept: readonly Match[]): Promise<Match[]> {
    let aliased = "";
    /** For each offset in `aliased`, the one in `text`. */
    const origins: number[] = [];
    let copied = 0;
    const copyUpTo = (end: number): void => {
      aliased += text.slice(copied, end);
      while (copied < end) origins.push(copied++);
    };
    for (const { id, start, end } of kept) {
      const { core = "", alias = "" } = this.#aliases.get(id) ?? {};
      if (core === "") continue;
      const covered = text.slice(start, end);
      copyUpTo(end - covered.trimStart().length);
      aliased += alias;
      while (origins.length < aliased.length) origins.push(copied);
      copied = trimmedEnd(text, { start, end });
    }
    copyUpTo(text.length);

    return (await this.#encoder.encode(aliased)).map(({ id, start, end }) => ({
      id: this.#realIds.get(id) ?? id,
      start: origins[start] ?? text.length,
      end: origins[end] ?? text.length,
    }));
  }
}

function trimmedEnd(text: string, { start, end }: Range): number {
  return start + text.slice(start, end).trimEnd().length;
}
