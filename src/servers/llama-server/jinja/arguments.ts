import type { Native } from "../../../jinja/values/functions.ts";
import type { Value } from "../../../jinja/values/value.ts";
import { cannot, UNDEFINED } from "./values.ts";

/** Binds by name or position. Unlike Python, it ignores what is left over, and what is missing is undefined. */
export function loosely(signature: string, run: (self: Value, ...args: Value[]) => Value): Native {
  const names = signature.split(" ");
  return (self, args, keywords) => {
    const bound = names.map((name, index) => (keywords.has(name) ? keywords.get(name) : args[index]));
    return run(self, ...bound.map((value) => (value === undefined ? UNDEFINED : value)));
  };
}

/** For the functions that read their arguments by position alone. */
export function positional(least: number, most: number, run: (self: Value, ...args: Value[]) => Value): Native {
  return (self, args, keywords) => {
    if (keywords.size > 0) cannot("take these arguments by name");
    return args.length < least || args.length > most
      ? cannot(`take ${args.length} arguments here`)
      : run(self, ...args);
  };
}
