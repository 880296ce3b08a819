import { COST, spend } from "../budget.ts";
import { fail, unsupported } from "../errors.ts";
import { strftime } from "../format/strftime.ts";
import { DICT_METHODS } from "../methods/containers.ts";
import type { Range } from "../syntax/ast.ts";
import { plain, spell, Traced } from "../text/str.ts";
import { Dict } from "../values/dict.ts";
import { Method, methodOf, refused, table, takes, variadic, type Native } from "../values/functions.ts";
import { Namespace } from "../values/namespace.ts";
import { toStr } from "../values/print.ts";
import { IntRange, iterate, Tuple, unpack } from "../values/sequences.ts";
import { defined, expectInt, expectStr, Instance, type Keywords, type List, type Value } from "../values/value.ts";

const CYCLER_METHODS = table<Cycler>({
  next: takes("", (cycler) => {
    const item = cycler.items[cycler.position] as Value;
    cycler.position = (cycler.position + 1) % cycler.items.length;
    return item;
  }),
  reset: takes("", (cycler) => {
    cycler.position = 0;
    return null;
  }),
});

class Cycler extends Instance {
  readonly items: List;
  position = 0;

  constructor(items: List) {
    super();
    spend(COST.object);
    this.items = items.length > 0 ? items : fail("value", "a cycler needs at least one item");
  }

  get typeName(): string {
    return "Cycler";
  }

  override attribute(name: string): Value | undefined {
    if (name === "items") return new Tuple(this.items);
    if (name === "pos") return this.position;
    return name === "current" ? this.items[this.position] : methodOf(CYCLER_METHODS, this, name);
  }
}

class Joiner extends Instance {
  readonly #separator: Value;
  #used = false;

  constructor(separator: Value) {
    super();
    spend(COST.object);
    this.#separator = separator;
  }

  get typeName(): string {
    return "Joiner";
  }

  override attribute(name: string): Value | undefined {
    if (name === "sep") return this.#separator;
    return name === "used" ? this.#used : undefined;
  }

  override call(args: List, keywords: Keywords): Value {
    if (args.length > 0 || keywords.size > 0) fail("type", "a joiner takes no arguments");
    const text = this.#used ? this.#separator : "";
    this.#used = true;
    return text;
  }
}

/** A Python class or other object whose attributes we do not model. */
class Opaque extends Method<undefined> {
  readonly #name: string;

  constructor(name: string, native: Native<undefined>) {
    super(native, undefined);
    this.#name = name;
  }

  override attribute(attribute: string): Value | undefined {
    if (this.#name === "dict" && attribute === "fromkeys") return methodOf(DICT_METHODS, new Dict(), attribute);
    return unsupported(`reading "${attribute}" of "${this.#name}"`);
  }
}

function makeDict(_self: unknown, args: List, keywords: Keywords): Dict {
  if (args.length > 1) fail("type", `dict expected at most 1 argument, got ${args.length}`);
  const [source] = args;
  const dict = source instanceof Dict ? Dict.from(source.entries()) : new Dict();
  if (source !== undefined && !(source instanceof Dict)) {
    for (const pair of iterate(defined(source))) dict.set(...(unpack(pair, 2) as [Value, Value]));
  }
  for (const [name, value] of keywords) dict.set(name, value);
  return dict;
}

function makeRange(_self: unknown, args: List): IntRange {
  if (args.length === 0 || args.length > 3) fail("type", `range expected 1 to 3 arguments, got ${args.length}`);
  const bounds = args.map(expectInt);
  if (!bounds.every(Number.isSafeInteger)) unsupported("a range with a bound past 2 ** 53");
  const [start = 0, stop = 0, step = 1] = bounds.length === 1 ? [0, ...bounds] : bounds;
  return step === 0 ? fail("value", "the step of a range must not be zero") : new IntRange(start, stop, step);
}

const CLASSES = table<undefined>({
  dict: makeDict,
  namespace: (self, args, keywords) => new Namespace(makeDict(self, args, keywords)),
  cycler: variadic((_self, items) => new Cycler(items)),
  joiner: takes("sep?", (_self, separator = ", ") => new Joiner(separator)),
  self: refused('calling "self"'),
});

const FUNCTIONS = table<undefined>({
  range: variadic(makeRange),
  lipsum: refused('the "lipsum" function'),
  raise_exception: takes("message", (_self, message) => fail("raised", plain(toStr(message)))),
});

const GLOBALS: ReadonlyMap<string, Value> = new Map([
  ...Array.from(CLASSES, ([name, native]) => [name, new Opaque(name, native)] as const),
  ...Array.from(FUNCTIONS, ([name, native]) => [name, new Method(native, undefined)] as const),
]);

export const NAMESPACE = GLOBALS.get("namespace");

export const GLOBAL_NAMES: ReadonlySet<string> = new Set([...GLOBALS.keys(), "strftime_now"]);

export interface Clock {
  readonly now: Date | undefined;
  /** In a traced render, the call in progress. */
  readonly caller: (() => Range) | undefined;
}

const STRFTIME_NOW = takes<Clock>("format", ({ now, caller }, format) => {
  const text = strftime(spell(expectStr(format)), now ?? new Date());
  if (!caller) return text;
  const { start, end } = caller();
  return new Traced(text, { kind: "clock", range: { start, end } });
});

export function globalNamed(name: string, clock: Clock): Value | undefined {
  return name === "strftime_now" ? new Method(STRFTIME_NOW, clock) : GLOBALS.get(name);
}
