import { RequestError } from "../../chat/errors.ts";
import type { Range } from "../../jinja/syntax/ast.ts";
import { AnswerCache } from "./answer-cache.ts";
import { Backend, definitionOf, type Answer, type Answers, type Question, type TokenizerSource } from "./backend.ts";
import type { Token, Tokenizer, Vocabulary } from "./tokenizer.ts";
import type { Definition } from "./definition.ts";

export interface TokenizerOptions {
  /** Keeps answers, and on disk from `release` on. They spell out the texts, so an application leaves this off. */
  readonly cache?: boolean | undefined;
  /** Loads all of the vocabulary at first use, so that a service never pauses for more of it later. */
  readonly whole?: boolean | undefined;
}

/** What the models that share a tokenizer have loaded between them. */
interface Session {
  backend?: Promise<Backend>;
  cache?: AnswerCache;
  vocabulary?: Vocabulary;
  /** The checks of one model ask for the same prompts many times. */
  readonly recent: Map<string, Promise<Token[]>>;
  readonly pending: Set<Promise<unknown>>;
}

const RECENT_TEXTS = 200;

const sessions = new Map<string, Session>();

export class LazyTokenizer implements Tokenizer {
  readonly key: string;
  readonly #source: TokenizerSource;
  readonly #options: TokenizerOptions;

  constructor(source: TokenizerSource, { cache, whole }: TokenizerOptions) {
    this.key = source.key;
    this.#source = source;
    this.#options = { cache, whole };
  }

  tokenize(text: string): Promise<Token[]> {
    if (!this.#options.cache) return this.tokenizeWithPlainText(text, []);
    const { recent } = this.#session();
    if (recent.size >= RECENT_TEXTS) recent.clear();
    const tokens = recent.get(text) ?? this.tokenizeWithPlainText(text, []);
    recent.set(text, tokens);
    return tokens.then((list) => [...list]);
  }

  async tokenizeWithPlainText(text: string, plain: readonly Range[]): Promise<Token[]> {
    if (!text.isWellFormed())
      throw new RequestError("the prompt holds half of a surrogate pair, which cannot be tokenized");
    const tokens = await this.#ask({ kind: "tokens", text, plain: plain.map(({ start, end }) => ({ start, end })) });
    return tokens.map(([id, start, end, piece, control]) => ({ id, start, end, piece, control }));
  }

  ids(text: string): Promise<number[]> {
    return this.#ask({ kind: "ids", text });
  }

  pieces(ids: readonly number[]): Promise<string[]> {
    return this.#ask({ kind: "pieces", ids });
  }

  async vocabulary(): Promise<Vocabulary> {
    return (this.#session().vocabulary ??= await this.#ask({ kind: "vocabulary" }));
  }

  definition(): Definition {
    return definitionOf(this.#source);
  }

  async release(): Promise<void> {
    const session = sessions.get(this.key);
    if (!session) return;
    sessions.delete(this.key);
    await Promise.allSettled(session.pending);
    await session.cache?.save();
  }

  #session(): Session {
    const session = sessions.get(this.key) ?? { recent: new Map(), pending: new Set() };
    sessions.set(this.key, session);
    return session;
  }

  /** After a failure, the next question tries again. */
  #backend(session: Session): Promise<Backend> {
    return (session.backend ??= Backend.open(this.#source, this.#options).catch((error: unknown) => {
      delete session.backend;
      throw error;
    }));
  }

  async #ask<Asked extends Question>(question: Asked): Promise<Answers[Asked["kind"]]> {
    const session = this.#session();
    const compute = async (): Promise<Answer> => (await this.#backend(session)).answer(question);
    const answer = this.#options.cache
      ? (session.cache ??= new AnswerCache(this.key)).answer(question, compute)
      : compute();
    session.pending.add(answer);
    try {
      return (await answer) as Answers[Asked["kind"]];
    } finally {
      session.pending.delete(answer);
    }
  }
}
