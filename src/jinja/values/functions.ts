import { COST, spend } from "../budget.ts";
import { fail, unsupported } from "../errors.ts";
import { bare, Instance, typeName, type Keywords, type List, type Value } from "./value.ts";

/** A filter, a test or a method: `self` is the value that it is applied to. */
export type Native<Self = Value> = (self: Self, args: List, keywords: Keywords) => Value;
export type Natives<Self = Value> = ReadonlyMap<string, Native<Self>>;

/** A `Map`, so that a template's names can never find a member of `Object.prototype`. */
export function table<Self = Value>(natives: Record<string, Native<Self>>): Natives<Self> {
  return new Map(Object.entries(natives));
}

/**
 * Binds arguments as Python does. In a signature such as `"sep maxsplit? /"`, a `?` marks an optional parameter, which
 * `run` must give a default, and a final `/` forbids keywords.
 */
export function takes<Self = Value>(signature: string, run: (self: Self, ...args: Value[]) => Value): Native<Self> {
  const parameters = signature.split(" ").filter((word) => word !== "" && word !== "/");
  const names = signature.endsWith("/") ? [] : parameters.map((parameter) => parameter.replace("?", ""));
  const required = parameters.filter((parameter) => !parameter.endsWith("?"));
  return (self, args, keywords) => {
    if (keywords.size === 0 && args.length >= required.length) {
      if (args.length === 0) return run(self);
      if (args.length === 1 && parameters.length > 0) return run(self, bare(args[0] as Value));
    }
    if (args.length > parameters.length) {
      fail("type", `expected at most ${parameters.length} argument(s), got ${args.length}`);
    }
    const bound: Value[] = args.map(bare);
    if (keywords.size > 0) bindKeywords(bound, names, keywords);
    for (let index = 0; index < required.length; index++) {
      if (bound[index] === undefined) fail("type", `missing the required argument '${required[index]}'`);
    }
    return run(self, ...bound);
  };
}

function bindKeywords(bound: Value[], names: readonly string[], keywords: Keywords): void {
  for (const [name, value] of keywords) {
    const index = names.indexOf(name);
    if (index === -1) fail("type", `got an unexpected keyword argument '${name}'`);
    if (bound[index] !== undefined) fail("type", `got multiple values for argument '${name}'`);
    bound[index] = bare(value);
  }
}

/** Exists, so that a template can test for it, but refuses to run. */
export function refused(feature: string): () => never {
  return () => unsupported(feature);
}

/** A native with its `self`. A global function has none. */
export class Method<Self = unknown> extends Instance {
  readonly #native: Native<Self>;
  readonly #self: Self;

  constructor(native: Native<Self>, self: Self) {
    super();
    this.#native = native;
    this.#self = self;
  }

  get typeName(): string {
    return "function";
  }

  isSameAs(other: Method<Self>): boolean {
    return this.#native === other.#native && this.#self === other.#self;
  }

  override call(args: List, keywords: Keywords): Value {
    return this.#native(this.#self, args, keywords);
  }
}

export function methodOf<Self>(natives: Natives<Self>, self: Self, name: string): Value | undefined {
  const native = natives.get(name);
  if (!native) return undefined;
  spend(COST.object);
  return new Method(native, self);
}

export function call(callee: Value, args: List, keywords: Keywords): Value {
  if (callee instanceof Instance && callee.call) return callee.call(args, keywords);
  return fail("type", `'${typeName(callee)}' object is not callable`);
}

/** Takes any number of arguments, but no keywords. */
export function variadic<Self = Value>(run: (self: Self, args: List) => Value): Native<Self> {
  return (self, args, keywords) => (keywords.size > 0 ? fail("type", "takes no keyword arguments") : run(self, args));
}
