import { RequestError } from "../chat/errors.ts";
import { fieldName } from "../conversation/paths.ts";
import { isJsonArray, isJsonObject, orderedEntries, type Json, type JsonPath } from "../jinja/json.ts";
import type { Attempt } from "../chat/attempt.ts";

/** The template never sees this body, so it says nothing about the model. */
export class UnservedBody extends RequestError {}

export function isUnserved(result: Attempt<unknown>): boolean {
  return "refusal" in result && result.refusal instanceof UnservedBody;
}

/** The server answers this body with an error. */
export class BodyRefusal extends UnservedBody {
  readonly path: JsonPath;

  constructor(server: string, path: JsonPath, problem: string) {
    super(`${server} refuses the request: ${path.length === 0 ? "it" : fieldName(path)} ${problem}`);
    this.path = path;
  }
}

/** A place in an HTTP body and its value, which may be missing. Each typed read refuses any other type. */
export class Given {
  readonly value: Json | undefined;
  readonly path: JsonPath;
  readonly #server: string;

  constructor(server: string, value: Json | undefined, path: JsonPath = []) {
    this.#server = server;
    this.value = value;
    this.path = path;
  }

  /** Neither missing nor null. */
  get present(): boolean {
    return this.value != null;
  }

  /** A member, which is missing if this is no object. */
  get(key: string): Given {
    const value = isJsonObject(this.value) && Object.hasOwn(this.value, key) ? this.value[key] : undefined;
    return new Given(this.#server, value, [...this.path, key]);
  }

  /** Itself, unless it is missing or null. */
  optional(): Given | undefined {
    return this.present ? this : undefined;
  }

  /** Another value that stands for this one, such as what a JSON text parses to. */
  as(value: Json): Given {
    return new Given(this.#server, value, this.path);
  }

  items(): Given[] {
    if (!isJsonArray(this.value)) return this.expected("a list");
    return this.value.map((item, index) => new Given(this.#server, item, [...this.path, index]));
  }

  entries(): [string, Given][] {
    if (!isJsonObject(this.value)) return this.expected("an object");
    return orderedEntries(this.value).map(([key]) => [key, this.get(key)]);
  }

  object(): Given {
    return isJsonObject(this.value) ? this : this.expected("an object");
  }

  string(): Given & { readonly value: string } {
    return this.isString() ? this : this.expected("a string");
  }

  isString(): this is { readonly value: string } {
    return typeof this.value === "string";
  }

  boolean(): boolean {
    return typeof this.value === "boolean" ? this.value : this.expected("true or false");
  }

  oneOf<Choice extends string>(choices: readonly Choice[]): Choice {
    const names = choices.map((choice) => `"${choice}"`).join(", ");
    return (
      choices.find((choice) => choice === this.value) ?? this.expected(choices.length > 1 ? `one of ${names}` : names)
    );
  }

  expected(what: string): never {
    return this.refuse(this.value === undefined ? `is missing, and must be ${what}` : `must be ${what}`);
  }

  /** `problem` follows the field's path in a sentence. */
  refuse(problem: string): never {
    throw new BodyRefusal(this.#server, this.path, problem);
  }
}
