import { COST, spend } from "../budget.ts";
import type { Expression, Range } from "../syntax/ast.ts";
import { concat, type Str } from "../text/str.ts";
import type { Value } from "../values/value.ts";

/** Sees the value of each expression as it is computed, and may return another to use in its place. */
export type Intercept = (node: Expression, value: Value) => Value | undefined;

/** The variable or global of that name. A render asks for each at most once. */
export type Resolve = (name: string) => Value | undefined;

const ABSENT = Symbol("absent");
const NOWHERE: Range = { start: 0, end: 0 };

export class Sink {
  text: Str = "";

  write(str: Str): void {
    this.text = concat(this.text, str);
  }
}

/** All that one render changes. */
export class Render {
  readonly #resolve: Resolve;
  /** By the number of each name, once it has been resolved. */
  readonly #resolved: (Value | undefined | typeof ABSENT)[] = [];
  readonly intercept: Intercept | undefined;
  readonly output = new Sink();
  #branches: Set<number> | undefined;
  /** `offset` is into the output, and `length` is in code points. */
  readonly generations: { readonly offset: number; readonly length: number }[] = [];
  /** The operation in progress, which is blamed for a failure. */
  at: Range = NOWHERE;
  calls = 0;

  constructor(resolve: Resolve, intercept?: Intercept) {
    this.#resolve = resolve;
    this.intercept = intercept;
  }

  get branches(): Set<number> {
    return (this.#branches ??= new Set());
  }

  /** `number` is the one that the program gave the name. */
  resolve(name: string, number: number): Value | undefined {
    const known = this.#resolved[number];
    if (known !== undefined) return known === ABSENT ? undefined : known;
    const value = this.#resolve(name);
    this.#resolved[number] = value === undefined ? ABSENT : value;
    return value;
  }
}

/** The variables of one run of the template, a macro, a loop filter or a recursive loop. */
export class Frame {
  readonly render: Render;
  readonly parent: Frame | undefined;
  readonly slots: (Value | undefined)[];
  sink: Sink;
  /** What a filter or set block has just rendered. */
  blockText: Str = "";

  constructor(render: Render, parent: Frame | undefined, size: number, sink: Sink) {
    spend(COST.structure + size);
    this.render = render;
    this.parent = parent;
    this.sink = sink;
    // oxlint-disable-next-line unicorn/no-new-array -- The one way to make it at its size, with no call.
    this.slots = new Array<Value | undefined>(size);
  }
}

export type Evaluate<Result = Value> = (frame: Frame) => Result;
export type Jump = "break" | "continue" | undefined;
export type Execute = (frame: Frame) => Jump | void;
