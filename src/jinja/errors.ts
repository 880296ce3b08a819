import { BaseError } from "./base-error.ts";
import { sourceFrame } from "./frame.ts";
import { TEMPLATE_LIMITS } from "./limits.ts";
import { nearName } from "./near-name.ts";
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

type Limit = keyof typeof TEMPLATE_LIMITS;

interface Details {
  /** The name that an undefined one may be a slip for. */
  readonly meant?: string | undefined;
  readonly limit?: Limit | undefined;
}

/** A name with no value, and those that the template gives one where it stands. */
export interface UnknownName {
  readonly name: string;
  readonly inScope: () => readonly string[];
}

/** A template that does not parse, or a render that fails. For `raised`, the message is the template's own. */
export class TemplateError extends BaseError {
  override name = "TemplateError";
  readonly kind: TemplateErrorKind;
  readonly range: Range;
  readonly line: number;
  readonly column: number;
  readonly #source: string;
  readonly #problem: string;
  readonly #limit: Limit | undefined;

  constructor(kind: TemplateErrorKind, message: string, source: string, range: Range, { meant, limit }: Details = {}) {
    super(meant === undefined ? message : `${message}; did you mean '${meant}'?`);
    this.#problem = message;
    this.#limit = limit;
    const { line, column } = positionAt(source, range.start);
    this.kind = kind;
    this.range = { start: range.start, end: range.end };
    this.line = line;
    this.column = column;
    this.#source = source;
  }

  /** @internal The message without its guess, which depends on the request. */
  get problem(): string {
    return this.#problem;
  }

  /** @internal */
  get limit(): Limit | undefined {
    return this.#limit;
  }

  /** The line of source, clipped and underlined. */
  get frame(): string {
    return sourceFrame(this.#source, this.range);
  }
}

interface Cause {
  readonly unknown?: UnknownName | undefined;
  readonly limit?: Limit;
}

/** A failure in code that does not know its place in the template. Not an `Error`: it needs no stack. */
export class Fault {
  readonly kind: TemplateErrorKind;
  readonly message: string;
  readonly range: Range | undefined;
  readonly cause: Cause;

  constructor(kind: TemplateErrorKind, message: string, range?: Range, cause: Cause = {}) {
    this.cause = cause;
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

const LIMIT_UNITS: Record<Limit, string> = {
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

export function pastLimit(limit: Limit, range?: Range): never {
  const message = `past the limit of ${TEMPLATE_LIMITS[limit].toLocaleString("en")} ${LIMIT_UNITS[limit]}`;
  throw new Fault("limit", message, range, { limit });
}

/** What to throw to a caller: a fault becomes a `TemplateError`. `given` are the names that the render was given. */
export function reported(
  error: unknown,
  source: string,
  at: Range = { start: 0, end: 0 },
  given: readonly string[] = [],
): unknown {
  if (!(error instanceof Fault)) return error;
  const { unknown, limit } = error.cause;
  const known = unknown ? [...unknown.inScope(), ...given] : [];
  // A name that the template assigns is no slip: it has no value yet.
  const meant = unknown && !known.includes(unknown.name) ? nearName(unknown.name, known) : undefined;
  return new TemplateError(error.kind, error.message, source, error.range ?? at, { meant, limit });
}
