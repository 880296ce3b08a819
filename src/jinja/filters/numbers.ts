import { fail } from "../errors.ts";
import { floatDigits } from "../format/digits.ts";
import { Float } from "../json.ts";
import { roundFloat } from "../values/floats.ts";
import { takes, type Native } from "../values/functions.ts";
import { calculate, isBelowZero, negate, roundInt, toFloat, truncate, type Numeric } from "../values/numbers.ts";
import { parseFloatText, parseIntText } from "../values/parse-number.ts";
import { refuseBytes } from "../values/sequences.ts";
import { defined, intOf, isTruthy, numberOf, strOf, textOf, typeName, type Value } from "../values/value.ts";

function expectNumber(value: Value): Numeric {
  return numberOf(value) ?? fail("type", `expected a number, not ${typeName(defined(value))}`);
}

function floatOf(value: Value): number | undefined {
  refuseBytes("parsing a number", value);
  const str = strOf(defined(value));
  if (str !== undefined) return parseFloatText(str);
  const number = numberOf(value);
  return number === undefined ? undefined : toFloat(number);
}

function toInteger(value: Value, fallback: Value = 0, base: Value = 10): Value {
  const [str, radix] = [strOf(value), intOf(base)];
  const exact = str === undefined || radix === undefined ? intOf(value) : parseIntText(str, Number(radix));
  if (exact !== undefined) return exact;
  const float = floatOf(value);
  if (float === undefined || Number.isNaN(float)) return fallback;
  return str !== undefined && !Number.isFinite(float) ? fallback : truncate(new Float(float));
}

function round(value: Value, precision: Value = 0, method: Value = "common"): Value {
  const number = expectNumber(value);
  const name = textOf(method);
  if (name === "common") {
    const places = Number(intOf(precision ?? 0) ?? fail("type", "the precision must be an integer"));
    if (!(number instanceof Float)) return roundInt(number, places);
    const rounded = new Float(roundFloat(number.value, places));
    if (Number.isFinite(number.value) && !Number.isFinite(rounded.value))
      fail("value", "the rounded value is too large");
    return precision === null ? truncate(rounded) : rounded;
  }
  if (name !== "ceil" && name !== "floor") fail("value", "the method must be common, ceil or floor");
  const scale = calculate("**", 10, expectNumber(precision));
  const scaled = calculate("*", number, scale);
  return calculate("/", scaled instanceof Float ? truncate(new Float(Math[name](scaled.value))) : scaled, scale);
}

function fileSize(value: Value, binary: Value = false): string {
  const bytes = floatOf(value) ?? fail("value", "the size is not a number");
  const base = isTruthy(binary) ? 1024n : 1000n;
  if (bytes === 1) return "1 Byte";
  if (bytes < base) return `${truncate(new Float(bytes))} Bytes`;
  let power = 1;
  while (power < 8 && !(bytes < base ** BigInt(power + 1))) power++;
  const size = floatDigits((Number(base) * bytes) / Number(base ** BigInt(power + 1)), "f", 1, false);
  return `${size} ${base === 1024n ? `${"KMGTPEZY"[power - 1]}iB` : `${"kMGTPEZY"[power - 1]}B`}`;
}

export const NUMBER_FILTERS: Record<string, Native> = {
  abs: takes("", (value) => {
    const number = expectNumber(value);
    return isBelowZero(number) ? negate(number) : number;
  }),
  int: takes("default? base?", toInteger),
  float: takes("default?", (value, fallback = new Float(0)) => {
    const float = floatOf(value);
    return float === undefined ? fallback : new Float(float);
  }),
  round: takes("precision? method?", round),
  filesizeformat: takes("binary?", fileSize),
};
