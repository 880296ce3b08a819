import { readdirSync, statSync } from "node:fs";
import { join } from "node:path";
import type { JsonObject } from "../jinja/json.ts";
import { perContent, shared } from "./content.ts";
import { contentHash, jsonObjectOf, readBytes, textOf, unreadable } from "./read.ts";

export const NAMED_TEMPLATES = "additional_chat_templates";

const TEMPLATE_FILE = new RegExp(String.raw`^(chat_template\.(jinja|json)|${NAMED_TEMPLATES}/[^/\\]*\.jinja)$`);
const SETTINGS_FILE = /^((|generation_|processor_|tokenizer_)config|special_tokens_map|added_tokens)\.json$/;
const VOCABULARY_FILE = /^(tokenizer(\.[\w.]+)?\.json|vocab\.(json|txt)|merges\.txt)$/;
/** SentencePiece, tiktoken and Tekken files. */
export const FOREIGN_VOCABULARY = /^([^/\\]+\.(model(\.v\w+)?|tiktoken)|tekken\.json)$/;
const TOKENIZER_CODE = /^[^/\\]*tokeniz[^/\\]*\.py$/;

/** Whether a file, named from the model's root with `/`, can affect prompts, ids or stopping. */
export function isModelFile(name: string): boolean {
  return [TEMPLATE_FILE, SETTINGS_FILE, VOCABULARY_FILE, FOREIGN_VOCABULARY, TOKENIZER_CODE].some((kind) =>
    kind.test(name),
  );
}

export function listFolder(path: string): string[] {
  try {
    return readdirSync(path).toSorted();
  } catch (error) {
    throw unreadable(path, error);
  }
}

export function modelFileNames(path: string): string[] {
  const named = join(path, NAMED_TEMPLATES);
  const nested = statSync(named, { throwIfNoEntry: false })?.isDirectory() ? listFolder(named) : [];
  return [...listFolder(path), ...nested.map((name) => `${NAMED_TEMPLATES}/${name}`)].filter(isModelFile);
}

const hashOf = perContent(contentHash);
const objectOf = perContent((bytes, file: string) => jsonObjectOf(file, bytes));

interface FolderOptions {
  readonly repository?: string | undefined;
  readonly only?: { readonly name: string; readonly file: string };
}

/** A model's small files. Each is read once, so that what is hashed is what is used. */
export class ModelFolder {
  readonly path: string;
  /** Its id on the Hub, which can decide the tokenizer class. */
  readonly repository: string | undefined;
  readonly names: readonly string[];
  readonly #only: string | undefined;
  readonly #bytes = new Map<string, Buffer>();

  /** With `only`, the folder holds just that file, under that name whatever the file's own. */
  constructor(path: string, { repository, only }: FolderOptions = {}) {
    this.path = path;
    this.repository = repository;
    this.names = only ? [only.name] : modelFileNames(path);
    this.#only = only?.file;
  }

  has(name: string): boolean {
    return this.names.includes(name);
  }

  file(name: string): string {
    return this.#only ?? join(this.path, name);
  }

  bytes(name: string): Buffer {
    const bytes = this.#bytes.get(name) ?? shared(readBytes(this.file(name)));
    this.#bytes.set(name, bytes);
    return bytes;
  }

  hash(name: string): string {
    return hashOf(this.bytes(name));
  }

  text(name: string): string {
    return textOf(this.file(name), this.bytes(name));
  }

  /** Empty for a file that is not there. */
  json(name: string): JsonObject {
    return this.has(name) ? objectOf(this.bytes(name), this.file(name)) : {};
  }

  /** Of everything but the files that hold only templates, which have pins. */
  hashes(): Record<string, string> {
    const names = this.names.filter((name) => !TEMPLATE_FILE.test(name));
    return Object.fromEntries(names.map((name) => [name, this.hash(name)]));
  }
}
