// Apart from header.ts, whose library is slow to load and is needed only to read a file.

export type Metadata = Readonly<Record<string, unknown>>;

/** Not a key of the file: the number of tokens that its weights have room for. */
export const EMBEDDING_ROWS = "embedding rows";
export const TEMPLATE_KEY = /^tokenizer\.chat_template(?:\.(.+))?$/s;
