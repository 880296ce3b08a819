import type { JsonPath } from "./json.ts";
import type { Range } from "./syntax/ast.ts";

/** Who wrote a piece of text. */
export type Origin =
  /** A literal or text of the template, or the expression that computed it (a number, `tojson`'s punctuation). */
  | { readonly kind: "template"; readonly range: Range }
  /** A variable's value, such as `["messages", 0, "content"]`, or with `key` the last step's own name. */
  | { readonly kind: "input"; readonly path: JsonPath; readonly key?: true }
  | { readonly kind: "clock"; readonly range: Range };

/**
 * For variables that were made from other data: whose text a value, or with `key` a name, holds. The first stretch
 * starts at 0, and each runs to the start of the next.
 */
export type Locate = (path: JsonPath, key: boolean) => readonly { readonly start: number; readonly origin: Origin }[];

/** `start` and `end` are UTF-16 offsets into the output. Spans are in order, never empty, and cover all of it. */
export interface Span extends Range {
  readonly origin: Origin;
  /** The text or `{{ }}` of the template that printed it first: inside a macro, not at the macro's call. */
  readonly site: Range;
}

/** One way through an `if`, a conditional expression, a loop or a loop filter. */
export interface Branch {
  /** Its index in `Template.branches`. */
  readonly id: number;
  readonly kind: "then" | "else" | "loop-body" | "loop-else" | "filter-kept" | "filter-dropped";
  /** The condition or iterable that decides it. An `if` with no `else` still has an `else` branch. */
  readonly test: Range;
  /** The code that runs; the same as `test` where there is none. */
  readonly body: Range;
}

export interface Trace {
  readonly text: string;
  readonly spans: readonly Span[];
  /** Ids of the branches taken. */
  readonly branches: ReadonlySet<number>;
  /** `generation` blocks in code points, exactly as transformers counts them. */
  readonly generations: readonly Range[];
}
