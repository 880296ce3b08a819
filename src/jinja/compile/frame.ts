import { COST, spend } from "../budget.ts";
import type { Expression, Range } from "../syntax/ast.ts";
import { concat, type Str } from "../text/str.ts";
import type { Value } from "../values/value.ts";

/** Sees the value of each expression as it is computed, and may return another to use in its place. */
export type Intercept = (node: Expression, value: Value) => Value | undefined;

export class Sink {
  text: Str = "";

  write(str: Str): void {
    this.text = concat(this.text, str);
  }
}

/** All that one render changes. */
export class Render {
  /** The variable or global of that name. */
  readonly resolve: (name: string) => Value | undefined;
  readonly intercept: Intercept | undefined;
  readonly output = new Sink();
  readonly branches = new Set<number>();
  /** `offset` is into the output, and `length` is in code points. */
  readonly generations: { readonly offset: number; readonly length: number }[] = [];
  /** The operation in progress, which is blamed for a failure. */
  at: Range = { start: 0, end: 0 };
  calls = 0;

  constructor(resolve: Render["resolve"], intercept?: Intercept) {
    this.resolve = resolve;
    this.intercept = intercept;
  }
}

/** The variables of one run of the template, a macro, a loop filter or a recursive loop. */
export class Frame {
  readonly render: Render;
  readonly parent: Frame | undefined;
  readonly slots: (Value | undefined)[] = [];
  sink: Sink;
  /** What a filter or set block has just rendered. */
  blockText: Str = "";

  constructor(render: Render, parent: Frame | undefined, size: number, sink: Sink) {
    spend(COST.structure + size);
    this.render = render;
    this.parent = parent;
    this.sink = sink;
    for (let index = 0; index < size; index++) this.slots.push(undefined);
  }
}

export type Evaluate<Result = Value> = (frame: Frame) => Result;
export type Jump = "break" | "continue" | undefined;
export type Execute = (frame: Frame) => Jump | void;
