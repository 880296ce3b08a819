// The names that a key or a keyword made from the request's text could coincide with.
import { textOf, type Value } from "../jinja/inspect.ts";
import { Macro } from "../jinja/runtime/macro.ts";
import { Dict } from "../jinja/values/dict.ts";
import { membersOf, stringsIn, unwrapped } from "./values.ts";
import type { Sighting } from "./observer.ts";
import { argumentPath, holdsField } from "./origins.ts";

function parametersOf(callee: Value | undefined): string[] {
  return callee instanceof Macro ? stringsIn(callee.attribute("arguments")) : [];
}

function keysOf(value: Value | undefined): readonly Value[] {
  const dict = unwrapped(value);
  return dict instanceof Dict ? membersOf(dict) : [];
}

/** The parameters of the macro that is called, and the template's own keys. */
export function keyNamesIn({ operands, result }: Sighting): string[] {
  const own = [...operands, result].flatMap(keysOf).filter((key) => !holdsField(key) && !argumentPath(key));
  return [...parametersOf(operands[0]), ...own.flatMap((key) => textOf(key) ?? [])];
}

/** The parameters that the keywords set, and how many keys are left once equal ones have merged. */
export function keysOutcome({ operands, result }: Sighting): string {
  const given = keysOf(operands.at(-1)).map(textOf);
  return [...parametersOf(operands[0]).filter((name) => given.includes(name)), keysOf(result).length].join();
}
