import { missing, ownAttribute } from "../runtime/lookup.ts";
import { scan } from "../text/str.ts";
import { refused, takes, type Native, type Natives } from "../values/functions.ts";
import { expectStr, isTruthy, Undefined } from "../values/value.ts";
import type { Overrides, Variant } from "../variant.ts";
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

/** The filters and tests that a template can name. */
export interface Library {
  readonly filters: Natives;
  readonly tests: Natives;
}

function fill(natives: Map<string, Native>, entries: Overrides): void {
  for (const [name, native] of Object.entries(entries)) if (native) natives.set(name, native);
}

export function libraryOf(variant: Variant): Library {
  // Some filters and tests look others up by name, so the tables exist before they are filled.
  const filters = new Map<string, Native>();
  const tests = new Map<string, Native>();
  fill(tests, { ...VALUE_TESTS, filter: nameTest(filters), test: nameTest(tests), ...variant.tests });
  fill(filters, {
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
    ...variant.filters,
  });
  return { filters, tests };
}

export const PYTHON_LIBRARY = libraryOf({});
export const { filters: FILTERS, tests: TESTS } = PYTHON_LIBRARY;
