import { unsupported } from "../errors.ts";
import { enclose, type Str } from "../text/str.ts";
import type { Dict } from "./dict.ts";
import { Instance, type Value } from "./value.ts";

/** The one object that a template can change, and so the only one that can contain itself. */
export class Namespace extends Instance {
  readonly attributes: Dict;
  #printing = false;

  constructor(attributes: Dict) {
    super();
    this.attributes = attributes;
  }

  get typeName(): string {
    return "Namespace";
  }

  override attribute(name: string): Value | undefined {
    return this.attributes.get(name);
  }

  override repr(show: (value: Value) => Str): Str {
    if (this.#printing) return unsupported("printing a namespace that contains itself");
    this.#printing = true;
    const attributes = show(this.attributes);
    this.#printing = false;
    return enclose("<Namespace ", attributes, ">");
  }
}
