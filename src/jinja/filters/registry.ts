import { missing, ownAttribute } from "../runtime/lookup.ts";
import { scan } from "../text/str.ts";
import { refused, takes, type Native, type Natives } from "../values/functions.ts";
import { expectStr, isTruthy, Undefined } from "../values/value.ts";
import { NUMBER_FILTERS } from "./numbers.ts";
import { ORDERING_FILTERS } from "./ordering.ts";
import { pprint } from "./pprint.ts";
import { selectionFilters } from "./selection.ts";
import { SEQUENCE_FILTERS } from "./sequences.ts";
import { nameTest, VALUE_TESTS } from "./tests.ts";
import { TEXT_FILTERS } from "./text.ts";
import { tojson } from "./tojson.ts";
import { wordwrap } from "./wordwrap.ts";

const REFUSED = ["random", "striptags", "urlize", "xmlattr"];

const withDefault = takes("default_value? boolean?", (value, fallback = "", whenFalsy = false) =>
  value instanceof Undefined || (isTruthy(whenFalsy) && !isTruthy(value)) ? fallback : value,
);

const attr = takes("name", (value, name) => {
  const found = ownAttribute(value, scan(expectStr(name)));
  return found === undefined ? missing(value, name) : found;
});

// Some filters and tests look others up by name, so the tables exist before they are filled.
const filters = new Map<string, Native>();
const tests = new Map<string, Native>();

function fill(natives: Map<string, Native>, entries: Record<string, Native>): Natives {
  for (const [name, native] of Object.entries(entries)) natives.set(name, native);
  return natives;
}

export const TESTS = fill(tests, { ...VALUE_TESTS, filter: nameTest(filters), test: nameTest(tests) });

export const FILTERS = fill(filters, {
  ...TEXT_FILTERS,
  ...NUMBER_FILTERS,
  ...SEQUENCE_FILTERS,
  ...ORDERING_FILTERS,
  ...selectionFilters(filters, tests),
  ...Object.fromEntries(REFUSED.map((name) => [name, refused(`the "${name}" filter`)])),
  default: withDefault,
  d: withDefault,
  attr,
  tojson,
  wordwrap,
  pprint: takes("", (value) => pprint(value)),
});
