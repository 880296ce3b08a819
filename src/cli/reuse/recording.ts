import { basename, relative, resolve, sep } from "node:path";
import { packageFolder } from "../../model/cache.ts";
import type { Question, Read } from "./reads.ts";
import type { Watcher } from "./watch.ts";

/** Every read of one run, in order. Paths in the working directory are relative to it. */
export interface Inputs {
  readonly reads: readonly Read[];
  /** The working directory, unless the same reads would be made from any other. */
  readonly directory?: string;
}

/** A larger file is a vocabulary, which names no path and may well hold one's letters. */
const SEARCHED_BYTES = 4_000_000;
const INSTALLED_ENGINE = `${sep}node_modules${sep}@huggingface${sep}jinja`;

export class Recording implements Watcher {
  readonly #directory = process.cwd();
  readonly #mention = new RegExp(String.raw`[/\\]${basename(this.#directory).replaceAll(/\W/g, ".")}(?![\w-])`, "i");
  readonly #installation = packageFolder() + sep;
  readonly #reads = new Map<string, Read>();
  #repeatable = true;
  #movable = true;

  read(question: Question, answer: string, result?: unknown): void {
    const portable = question.call === "env" ? question : { ...question, path: this.#placed(question.path) };
    const key = JSON.stringify(portable);
    const earlier = this.#reads.get(key);
    if (!earlier && (question.call === "env" || !this.#isOurs(question.path))) this.searchForDirectory(result);
    if (earlier && earlier.answer !== answer) this.unrepeatable();
    this.#reads.set(key, { ...portable, answer });
  }

  unrepeatable(): void {
    this.#repeatable = false;
  }

  /** A path that leads back in by the directory's name, as an absolute one does, would not follow it in a move. */
  searchForDirectory(text: unknown): void {
    if (!(typeof text === "string" || Buffer.isBuffer(text)) || text.length > SEARCHED_BYTES) return;
    if (this.#mention.test(text.toString())) this.#movable = false;
  }

  /** Undefined if equal reads would not prove an equal result. */
  inputs(): Inputs | undefined {
    if (!this.#repeatable) return undefined;
    return { reads: [...this.#reads.values()], ...(!this.#movable && { directory: this.#directory }) };
  }

  #placed(given: string): string {
    const path = resolve(given);
    if (path === this.#directory || path.startsWith(this.#directory + sep))
      return relative(this.#directory, path) || ".";
    if (!this.#isOurs(path)) this.#movable = false;
    return path;
  }

  #isOurs(path: string): boolean {
    return (
      path.includes(INSTALLED_ENGINE) ||
      ["dist", "assets"].some((name) => path.startsWith(this.#installation + name + sep))
    );
  }
}
