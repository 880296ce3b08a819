import { contains } from "../explore/decisions.ts";
import type { For, Node, Range } from "../jinja/syntax/ast.ts";
import { parse } from "../jinja/syntax/parser.ts";
import { SourceIndex } from "../probe/source.ts";
import { applied, type Edit } from "./edits.ts";
import { preamble, type Step } from "./preamble.ts";

const indexOf = (source: string): SourceIndex => new SourceIndex({ source, body: parse(source) });

/** A template under repair: its own code, and the steps of the preamble before it. Ranges are offsets into `text`. */
export class Draft {
  readonly text: string;
  readonly #own: string;
  readonly #steps: readonly Step[];
  readonly #spares: boolean;
  #source: SourceIndex | undefined;
  #nodes: Node[] | undefined;

  /** `spares` is the preamble's. */
  constructor(own: string, spares: boolean, steps: readonly Step[] = []) {
    this.#spares = spares;
    this.#own = own;
    this.#steps = steps;
    this.text = steps.length === 0 ? own : preamble(steps, indexOf(own), spares) + own;
  }

  get source(): SourceIndex {
    return (this.#source ??= indexOf(this.text));
  }

  /** Where the template's own code starts. */
  get start(): number {
    return this.text.length - this.#own.length;
  }

  /** Those of the template's own code, parents first. */
  get nodes(): Node[] {
    return (this.#nodes ??= this.source.nodes.filter(({ start }) => start >= this.start));
  }

  code({ start, end }: Range): string {
    return this.text.slice(start, end);
  }

  within(range: Range): Node[] {
    return this.nodes.filter((node) => contains(range, node));
  }

  /** Innermost first. */
  around(range: Range): Node[] {
    return this.nodes.filter((node) => node !== range && contains(node, range)).toReversed();
  }

  /** The outermost loop around a place, and the name of its item. */
  loopAround(range: Range): { loop: For; item: string } | undefined {
    const loop = this.around(range).findLast((node) => node.type === "For");
    return loop?.target.type === "NameTarget" ? { loop, item: loop.target.name } : undefined;
  }

  adding(...steps: Step[]): Draft {
    const added = steps.filter((step) => this.#steps.every(({ comment }) => comment !== step.comment));
    return new Draft(this.#own, this.#spares, [...this.#steps, ...added]);
  }

  editing(...edits: Edit[]): Draft {
    const shifted = edits.map(({ start, end, text }) => ({ start: start - this.start, end: end - this.start, text }));
    return new Draft(applied(this.#own, shifted), this.#spares, this.#steps);
  }

  /** Block tags, put before the template's own code. */
  startingWith(...lines: string[]): Draft {
    return new Draft(`${lines.join("\n")}\n${this.#own}`, this.#spares, this.#steps);
  }
}
