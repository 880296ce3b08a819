import { isRequestText, valueAt } from "../conversation/paths.ts";
import type { ChatRequest } from "../chat/request.ts";
import { GLOBAL_NAMES, originsOf, textOf, type Value } from "../jinja/inspect.ts";
import type { JsonPath } from "../jinja/json.ts";
import type { Expression, Node } from "../jinja/syntax/ast.ts";
import { Dict } from "../jinja/values/dict.ts";
import { Method } from "../jinja/values/functions.ts";
import { isList, Undefined } from "../jinja/values/value.ts";
import { operandsOf } from "../jinja/analysis/operation.ts";

/** A dict with no key `items` answers with its method of that name. */
export function isAbsent(value: Value): boolean {
  return value instanceof Undefined || value instanceof Method;
}

/** Where in the request each value of a render lies, or would lie if it were there. */
export class Paths {
  readonly #known = new WeakMap<object, JsonPath>();
  readonly #request: ChatRequest;
  readonly #inputs: ReadonlySet<string>;

  constructor(request: ChatRequest, inputs: ReadonlySet<string>) {
    this.#request = request;
    this.#inputs = inputs;
  }

  of(value: Value | undefined): JsonPath | undefined {
    if (typeof value !== "object" || value === null) return undefined;
    const known = this.#known.get(value);
    if (known || isList(value)) return known;
    const [origin, other] = originsOf(value instanceof Dict ? (value.keys[0] ?? null) : value);
    if (origin?.kind !== "input" || other || Boolean(origin.key) !== value instanceof Dict) return undefined;
    const path = origin.key ? origin.path.slice(0, -1) : origin.path;
    if (isRequestText(origin) || path[0] === "add_generation_prompt") return path;
    // The others are special tokens, which no request changes.
    return valueAt(this.#request.chat_template_kwargs, path) === undefined
      ? undefined
      : ["chat_template_kwargs", ...path];
  }

  note(node: Expression, value: Value, valueOf: (node: Node) => Value | undefined): void {
    if (typeof value !== "object" || value === null || this.#known.has(value)) return;
    const path = node.type === "Name" ? this.#variable(node.name, value) : this.#member(node, valueOf);
    if (path && (isAbsent(value) || valueAt(this.#request, path) !== undefined)) this.#known.set(value, path);
  }

  #variable(name: string, value: Value): JsonPath | undefined {
    if (!this.#inputs.has(name) || GLOBAL_NAMES.has(name)) return undefined;
    if (name === "messages" || name === "tools" || name === "documents") {
      return isList(value) && this.of(value[0])?.[0] === name ? [name] : undefined;
    }
    return ["chat_template_kwargs", name];
  }

  #member(node: Expression, valueOf: (node: Node) => Value | undefined): JsonPath | undefined {
    if (node.type !== "Attribute" && node.type !== "Item") return undefined;
    const [object, key] = operandsOf(node).map(valueOf);
    const name = node.type === "Attribute" ? node.name : textOf(key ?? null);
    const path = object instanceof Dict ? this.of(object) : undefined;
    return path && name !== undefined ? [...path, name] : undefined;
  }
}
