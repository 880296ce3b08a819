import { COST, spend } from "../budget.ts";
import { fail } from "../errors.ts";
import type { Str } from "../text/str.ts";
import { Dict } from "../values/dict.ts";
import { Tuple } from "../values/sequences.ts";
import { bare, Instance, Undefined, type Keywords, type List, type Value } from "../values/value.ts";

export interface Signature {
  /** The body of a call block has none. */
  readonly name: string | null;
  readonly names: readonly string[];
  readonly usesCaller: boolean;
  readonly kwargs: boolean;
  readonly varargs: boolean;
}

/** In the order of `Macro.boundNames`. A parameter that was not given is `undefined`. */
type Bound = readonly (Value | undefined)[];

const NO_CALLER = new Undefined("no caller defined");

const takesCaller = ({ usesCaller, names }: Signature): boolean => usesCaller && !names.includes("caller");

export class Macro extends Instance {
  readonly #signature: Signature;
  readonly #run: (values: Bound) => Str;

  constructor(signature: Signature, run: (values: Bound) => Str) {
    super();
    spend(COST.structure);
    this.#signature = signature;
    this.#run = run;
  }

  static boundNames(signature: Signature): string[] {
    const implicit = [takesCaller(signature) && "caller", signature.kwargs && "kwargs", signature.varargs && "varargs"];
    return [...signature.names, ...implicit.filter((name) => name !== false)];
  }

  get typeName(): string {
    return "Macro";
  }

  override repr(): Str {
    const { name } = this.#signature;
    return name === null ? "<Macro anonymous>" : `<Macro '${name}'>`;
  }

  override attribute(attribute: string): Value | undefined {
    const { name, names, usesCaller, kwargs, varargs } = this.#signature;
    switch (attribute) {
      case "name":
        return name;
      case "arguments":
        return new Tuple(names);
      case "caller":
        return usesCaller;
      case "explicit_caller":
        return names.includes("caller");
      case "catch_kwargs":
        return kwargs;
      case "catch_varargs":
        return varargs;
      default:
        return undefined;
    }
  }

  override call(args: List, keywords: Keywords): Str {
    const { name, names, kwargs, varargs } = this.#signature;
    const fillsAll = args.length === names.length && keywords.size === 0;
    if (fillsAll && !kwargs && !varargs && !this.#signature.usesCaller) return this.#run(args);
    const unused = keywords.size > 0 ? new Map(keywords) : undefined;
    const take = (keyword: string): Value | undefined => {
      const value = unused?.get(keyword);
      unused?.delete(keyword);
      return value;
    };
    const values = names.map((parameter, index) => (index < args.length ? args[index] : take(parameter)));
    if (takesCaller(this.#signature)) values.push(bare(take("caller") ?? null) ?? NO_CALLER);
    if (kwargs) values.push(Dict.from(unused ?? []));
    else if (unused?.size) fail("type", `macro '${name}' takes no keyword argument '${[...unused.keys()][0]}'`);
    if (varargs) values.push(new Tuple(args.slice(names.length)));
    else if (args.length > names.length)
      fail("type", `macro '${name}' takes not more than ${names.length} argument(s)`);
    return this.#run(values);
  }
}
