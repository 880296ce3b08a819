import { sourceFrame } from "./frame.ts";
import { TEMPLATE_LIMITS } from "./limits.ts";
import { positionAt } from "./position.ts";
import type { Range } from "./syntax/ast.ts";

export type TemplateErrorKind =
  | "syntax"
  | "raised"
  | "undefined"
  | "type"
  | "value"
  | "sandbox"
  | "unsupported"
  | "limit";

/** A template that does not parse, or a render that fails. For `raised`, the message is the template's own. */
export class TemplateError extends Error {
  override name = "TemplateError";
  readonly kind: TemplateErrorKind;
  readonly range: Range;
  readonly line: number;
  readonly column: number;
  readonly #source: string;

  constructor(kind: TemplateErrorKind, message: string, source: string, range: Range) {
    super(message);
    const { line, column } = positionAt(source, range.start);
    this.kind = kind;
    this.range = { start: range.start, end: range.end };
    this.line = line;
    this.column = column;
    this.#source = source;
  }

  /** The line of source, clipped and underlined. */
  get frame(): string {
    return sourceFrame(this.#source, this.range);
  }
}

/** A failure in code that does not know its place in the template. Not an `Error`: it needs no stack. */
export class Fault {
  readonly kind: TemplateErrorKind;
  readonly message: string;
  readonly range: Range | undefined;

  constructor(kind: TemplateErrorKind, message: string, range?: Range) {
    this.kind = kind;
    this.message = message;
    this.range = range;
  }
}

export function fail(kind: TemplateErrorKind, message: string, range?: Range): never {
  throw new Fault(kind, message, range);
}

export function unsupported(feature: string, range?: Range): never {
  return fail("unsupported", `${feature} is not supported`, range);
}

const LIMIT_UNITS: Record<keyof typeof TEMPLATE_LIMITS, string> = {
  size: "characters of template source",
  tokens: "tokens of template source",
  nesting: "levels of nesting",
  loops: "nested loops",
  chain: "operations in one chain",
  calls: "levels of nested macro calls",
  valueDepth: "levels of nesting in a value",
  steps: "steps in one render",
  output: "characters of output or in one string",
  items: "items in one list",
  digits: "digits in one integer",
  range: "items in one range",
};

export function pastLimit(name: keyof typeof TEMPLATE_LIMITS, range?: Range): never {
  return fail("limit", `past the limit of ${TEMPLATE_LIMITS[name].toLocaleString("en")} ${LIMIT_UNITS[name]}`, range);
}

/** What to throw to a caller: a fault becomes a `TemplateError`. */
export function reported(error: unknown, source: string, at: Range = { start: 0, end: 0 }): unknown {
  if (!(error instanceof Fault)) return error;
  return new TemplateError(error.kind, error.message, source, error.range ?? at);
}
