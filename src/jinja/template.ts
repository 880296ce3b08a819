import { allowForItems, withBudget } from "./budget.ts";
import { findBranches } from "./compile/branches.ts";
import type { FirstBranches, Mode } from "./compile/context.ts";
import { Render, type Intercept, type Resolve } from "./compile/frame.ts";
import { compileProgram, type Program } from "./compile/program.ts";
import { reported } from "./errors.ts";
import { libraryOf, PYTHON_LIBRARY, type Library } from "./filters/registry.ts";
import { isJsonArray, type JsonObject } from "./json.ts";
import { TEMPLATE_LIMITS } from "./limits.ts";
import { normalizeNewlines } from "./position.ts";
import { GLOBAL_NAMES, globalNamed, type Clock } from "./runtime/globals.ts";
import type { Body } from "./syntax/ast.ts";
import { parse } from "./syntax/parser.ts";
import { countCodePoints } from "./text/code-points.ts";
import { plain, runsOf } from "./text/str.ts";
import type { Branch, Locate, Span, Trace } from "./trace.ts";
import { importJson } from "./values/input.ts";
import { rewriteBody, type Variant } from "./variant.ts";

export interface RenderOptions {
  /** What `strftime_now` prints, in local time. The default is the present. */
  readonly now?: Date | undefined;
}

export interface TraceOptions extends RenderOptions {
  /** @internal */
  readonly intercept?: Intercept | undefined;
  /** @internal */
  readonly locate?: Locate | undefined;
}

/** A Jinja template in the environment that transformers sets up. Every failure is a `TemplateError`. */
export class Template {
  /** With LF newlines. Every range is into this text. */
  readonly source: string;
  /** As it was written, whatever the variant. */
  readonly body: Body;
  readonly branches: readonly Branch[];
  readonly #firstBranches: FirstBranches;
  readonly #rewritten: Body;
  readonly #library: Library;
  readonly #programs: Partial<Record<Mode, Program>> = {};

  constructor(source: string, variant?: Variant) {
    this.source = normalizeNewlines(source);
    this.body = parse(this.source);
    const { branches, firstBranches } = findBranches(this.body);
    this.branches = branches;
    this.#firstBranches = firstBranches;
    try {
      this.#rewritten = rewriteBody(this.body, variant ?? {});
      // A rewrite may add the filters that its nodes call.
      this.#library = variant ? libraryOf(variant) : PYTHON_LIBRARY;
      this.#program("plain");
    } catch (error) {
      throw reported(error, this.source);
    }
  }

  render(variables: JsonObject, options: RenderOptions = {}): string {
    return this.#run("plain", variables, options, ({ output }) => plain(output.text));
  }

  trace(variables: JsonObject, options: TraceOptions = {}): Trace {
    return this.#run(options.intercept ? "intercepted" : "traced", variables, options, traceOf);
  }

  #program(mode: Mode): Program {
    return (this.#programs[mode] ??= compileProgram(this.#rewritten, mode, this.#firstBranches, this.#library));
  }

  #run<Result>(mode: Mode, variables: JsonObject, options: TraceOptions, finish: (render: Render) => Result): Result {
    const program = this.#program(mode);
    const traced = mode !== "plain";
    const clock = { now: options.now, caller: traced ? () => render.at : undefined };
    const render: Render = new Render(resolver(variables, traced, clock, options.locate), options.intercept);
    try {
      return withBudget(TEMPLATE_LIMITS.steps, () => {
        program(render);
        return finish(render);
      });
    } catch (error) {
      throw reported(error, this.source, render.at, [...Object.keys(variables), ...GLOBAL_NAMES]);
    }
  }
}

function resolver(variables: JsonObject, traced: boolean, clock: Clock, locate?: Locate): Resolve {
  return (name) => {
    const json = variables[name];
    if (json === undefined || !Object.hasOwn(variables, name)) return globalNamed(name, clock);
    if (isJsonArray(json)) allowForItems(json.length);
    return importJson(json, traced ? [name] : undefined, locate);
  };
}

function traceOf({ output, branches, generations }: Render): Trace {
  const text = plain(output.text);
  // Whatever is printed gets an origin and a site.
  const spans = typeof output.text === "string" ? [] : (runsOf(output.text) as readonly Span[]);
  let counted = 0;
  let start = 0;
  const ranges = generations.map(({ offset, length }) => {
    start += countCodePoints(text.slice(counted, offset));
    counted = offset;
    return { start, end: start + length };
  });
  return { text, spans, branches, generations: ranges };
}
