import type { JsonObject } from "../jinja/json.ts";
import { noteHash, perContent, shared, withHash } from "./content.ts";
import { MODEL_CONFIG, pinnedNames, pinnedSince, TEMPLATE_FILE } from "./pinned-files.ts";
import { contentHash, jsonObjectOf, readBytes, textOf, unreadable } from "./read.ts";
import { DEFAULT_TRANSFORMERS, type TransformersOptions, type TransformersVersion } from "../chat/transformers.ts";
import { EDITION } from "../edition.ts";
import { versionedConfig } from "./references.ts";
import { readdirSync, statSync } from "node:fs";
import { join } from "node:path";

export function listFolder(path: string): string[] {
  try {
    return readdirSync(path).toSorted();
  } catch (error) {
    throw unreadable(path, error);
  }
}

export function isFolder(path: string): boolean {
  return statSync(path, { throwIfNoEntry: false })?.isDirectory() ?? false;
}

/** A link may lead back to a folder above it. */
const DEEPEST_FOLDER = 4;

export function modelFileNames(path: string): string[] {
  const namesIn = (folder: string, enters: (folder: string) => boolean): string[] => {
    const names = listFolder(join(path, folder)).map((name) => folder + name);
    const entered = names.filter(
      (name) => name.split("/").length <= DEEPEST_FOLDER && enters(`${name}/`) && isFolder(join(path, name)),
    );
    return [
      ...names.filter((name) => !entered.includes(name)),
      ...entered.flatMap((name) => namesIn(`${name}/`, enters)),
    ];
  };
  return pinnedNames({ names: (enters) => namesIn("", enters), read: (name) => readBytes(join(path, name)) });
}

const hashOf = perContent((bytes) => noteHash(bytes, contentHash(bytes)));
const objectOf = perContent((bytes, file: string) => jsonObjectOf(file, bytes));

export interface FolderOptions extends TransformersOptions {
  readonly repository?: string | undefined;
  /** That of the lock which the folder is read for. */
  readonly edition?: number | undefined;
  /** A file's hash when the model was opened. It is not read again while those bytes are in memory. */
  readonly knownHash?: (name: string) => string | undefined;
  readonly only?: { readonly name: string; readonly file: string };
}

/** A model's small files. Each is read once, so that what is hashed is what is used. */
export class ModelFolder {
  readonly path: string;
  /** Its id on the Hub, which can decide the tokenizer class. */
  readonly repository: string | undefined;
  /** The release of transformers that reads it. */
  readonly transformers: TransformersVersion;
  readonly edition: number;
  readonly names: readonly string[];
  readonly #options: FolderOptions;
  readonly #bytes = new Map<string, Buffer>();

  /** With `only`, the folder holds just that file, under that name whatever the file's own. */
  constructor(path: string, options: FolderOptions = {}) {
    const { repository, only, transformers = DEFAULT_TRANSFORMERS, edition = EDITION } = options;
    this.path = path;
    this.repository = repository;
    this.transformers = transformers;
    this.edition = edition;
    this.names = only ? [only.name] : modelFileNames(path);
    this.#options = options;
  }

  /** The same files, as another release of transformers reads them. */
  readBy(transformers: TransformersVersion): ModelFolder {
    const folder = new ModelFolder(this.path, { ...this.#options, transformers });
    for (const [name, bytes] of this.#bytes) folder.#bytes.set(name, bytes);
    return folder;
  }

  has(name: string): boolean {
    return this.names.includes(name);
  }

  file(name: string): string {
    return this.#options.only?.file ?? join(this.path, name);
  }

  bytes(name: string): Buffer {
    const bytes =
      this.#bytes.get(name) ?? withHash(this.#options.knownHash?.(name)) ?? shared(readBytes(this.file(name)));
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

  /** config.json, or the file that it sends this release of transformers to. A lock that cannot pin that file keeps the first. */
  get configName(): string {
    const versioned = versionedConfig(this.json(MODEL_CONFIG), this.transformers);
    return versioned !== undefined && pinnedSince(versioned) <= this.edition ? versioned : MODEL_CONFIG;
  }

  get config(): JsonObject {
    return this.json(this.configName);
  }

  /** Of everything but the files that hold only templates, which have pins. */
  hashes(): Record<string, string> {
    const names = this.names.filter((name) => !TEMPLATE_FILE.test(name));
    return Object.fromEntries(names.map((name) => [name, this.hash(name)]));
  }
}
