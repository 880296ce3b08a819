import { fail } from "../errors.ts";
import { Float } from "../json.ts";
import { bitLength, ratioOf } from "../values/floats.ts";
import { methodOf, refused, table, takes } from "../values/functions.ts";
import { toInt, wide, type Numeric } from "../values/numbers.ts";
import { Tuple } from "../values/sequences.ts";
import type { Int, Value } from "../values/value.ts";

const INT_METHODS = table<Int>({
  conjugate: takes("", (int) => int),
  as_integer_ratio: takes("", (int) => new Tuple([int, 1])),
  bit_length: takes("", (int) => bitLength(wide(int))),
  bit_count: takes("", (int) => wide(int).toString(2).replaceAll(/[-0]/g, "").length),
  to_bytes: refused('the "to_bytes" method'),
  from_bytes: refused('the "from_bytes" method'),
});

const FLOAT_METHODS = table<Float>({
  conjugate: takes("", (float) => float),
  is_integer: takes("", ({ value }) => Number.isInteger(value)),
  as_integer_ratio: takes("", ({ value }) =>
    Number.isFinite(value) ? new Tuple(ratioOf(value).map(toInt)) : fail("value", "the float has no ratio"),
  ),
  hex: refused('the "hex" method'),
  fromhex: refused('the "fromhex" method'),
});

export function numberAttribute(number: Numeric, name: string): Value | undefined {
  if (name === "real") return number;
  if (number instanceof Float) return name === "imag" ? new Float(0) : methodOf(FLOAT_METHODS, number, name);
  if (name === "imag") return 0;
  if (name === "numerator") return number;
  return name === "denominator" ? 1 : methodOf(INT_METHODS, number, name);
}
