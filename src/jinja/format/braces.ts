// `str.format`, as Jinja's sandbox runs it: fields are looked up by the sandbox's own rules.
import { COST, spend } from "../budget.ts";
import { fail } from "../errors.ts";
import { concat, plain, slice, spell, type Str } from "../text/str.ts";
import { Dict } from "../values/dict.ts";
import { table, takes, type Natives } from "../values/functions.ts";
import { CONVERSIONS } from "../values/print.ts";
import type { List, Value } from "../values/value.ts";
import { formatValue } from "./specification.ts";

interface Sandbox {
  readonly getAttribute: (owner: Value, name: string) => Value;
  readonly getItem: (owner: Value, key: Value) => Value;
}

const STEP = /\.([^.[]+)|\[([^\]]+)\]/y;

const malformed = (): never => fail("value", "the format string is malformed");
const asKey = (text: string): string | number => (/^\d+$/.test(text) ? Number(text) : text);

/** Reads the field whose name starts at `start`. `end` is after its closing brace. */
function readField(text: string, start: number) {
  let offset = start;
  while (!"!:}".includes(text[offset] ?? malformed())) {
    if (text[offset] === "{") malformed();
    offset = text[offset] === "[" ? text.indexOf("]", offset) + 1 || malformed() : offset + 1;
  }
  const name = text.slice(start, offset);
  const conversion = text[offset] === "!" ? (CONVERSIONS[text.charAt((offset += 2) - 1)] ?? malformed()) : undefined;
  if (text[offset] === "}") return { name, conversion, specification: "", end: offset + 1 };
  if (text[offset++] !== ":") malformed();
  let end = offset;
  for (let depth = 1; depth > 0; end++) {
    const character = text[end] ?? malformed();
    depth += Number(character === "{") - Number(character === "}");
  }
  return { name, conversion, specification: text.slice(offset, end - 1), end };
}

class Formatter {
  readonly #sandbox: Sandbox;
  readonly #args: List;
  readonly #named: (name: string) => Value | undefined;
  #next: number | "numbered" = 0;

  constructor(sandbox: Sandbox, args: List, named: (name: string) => Value | undefined) {
    this.#sandbox = sandbox;
    this.#args = args;
    this.#named = named;
  }

  format(format: Str, depth = 0): Str {
    if (depth > 2) fail("value", "the format string is nested too deeply");
    const text = spell(format);
    const braces = /[{}]/g;
    let result: Str = "";
    let offset = 0;
    for (let match = braces.exec(text); match; match = braces.exec(text)) {
      spend(COST.structure);
      const { 0: brace, index } = match;
      const doubled = text[index + 1] === brace;
      result = concat(result, slice(format, offset, doubled ? index + 1 : index));
      if (doubled) offset = index + 2;
      else {
        const { name, conversion, specification, end } = brace === "{" ? readField(text, index + 1) : malformed();
        const value = this.#field(name);
        const converted = conversion ? conversion(value) : value;
        result = concat(result, formatValue(converted, plain(this.format(specification, depth + 1))));
        offset = end;
      }
      braces.lastIndex = offset;
    }
    return concat(result, slice(format, offset));
  }

  #field(name: string): Value {
    const first = /^[^.[]*/.exec(name)?.[0] ?? "";
    const key = name === "" ? this.#automatic() : asKey(first);
    if (/^\d+$/.test(name)) this.#next = this.#next === 0 || this.#next === "numbered" ? "numbered" : malformed();
    let value = typeof key === "number" ? this.#args[key] : this.#named(key);
    if (value === undefined) return fail("value", `the format field '${key}' has no argument`);
    for (let offset = first.length; offset < name.length;) {
      STEP.lastIndex = offset;
      const [step, attribute, item = ""] = STEP.exec(name) ?? malformed();
      value = attribute ? this.#sandbox.getAttribute(value, attribute) : this.#sandbox.getItem(value, asKey(item));
      offset += step.length;
    }
    return value;
  }

  #automatic(): number {
    return this.#next === "numbered" ? malformed() : this.#next++;
  }
}

export function formatMethods(sandbox: Sandbox): Natives<Str> {
  return table<Str>({
    format: (str, args, keywords) => new Formatter(sandbox, args, (name) => keywords.get(name)).format(str),
    format_map: takes("mapping /", (str, mapping) =>
      new Formatter(sandbox, [], (name) => (mapping instanceof Dict ? mapping.get(name) : undefined)).format(str),
    ),
  });
}
