// Python's `format % values`.
import { COST, spend } from "../budget.ts";
import { fail } from "../errors.ts";
import { countCodePoints, sliceCodePoints } from "../text/code-points.ts";
import { pad } from "../text/pad.ts";
import { concat, spell, slice, type Str } from "../text/str.ts";
import { Dict } from "../values/dict.ts";
import { isNegative } from "../values/floats.ts";
import { toFloat, truncate, type Numeric } from "../values/numbers.ts";
import { CONVERSIONS } from "../values/print.ts";
import { Bytes, IntRange, Tuple } from "../values/sequences.ts";
import {
  defined,
  expectInt,
  intOf,
  isList,
  numberOf,
  strOf,
  typeName,
  Undefined,
  type Value,
} from "../values/value.ts";
import { characterOf, floatDigits, intDigits, radixPrefix } from "./digits.ts";

const SPECIFIER = /([-+ #0]*)(\*|\d*)(?:\.(\*|\d*))?[hlL]?(.?)/suy;

interface Specifier {
  readonly flags: string;
  readonly width: number;
  readonly precision: number | undefined;
  readonly type: string;
}

/** The offset after the bracket that closes the one at `start`. */
function keyEnd(text: string, start: number): number {
  let depth = 0;
  for (let offset = start; offset < text.length; offset++) {
    if (text[offset] === "(") depth++;
    else if (text[offset] === ")" && --depth === 0) return offset + 1;
  }
  return fail("value", "incomplete format key");
}

export function percentFormat(format: Str, values: Value): Str {
  const text = spell(format);
  let pending = values instanceof Tuple ? values.items : [values];
  let used = 0;
  const next = (): Value =>
    used < pending.length ? (pending[used++] as Value) : fail("type", "not enough arguments for format string");
  const amount = (written: string): number => (written === "*" ? expectInt(next()) : Number(written));

  let result: Str = "";
  let offset = 0;
  for (let at = text.indexOf("%"); at !== -1; at = text.indexOf("%", offset)) {
    spend(COST.structure);
    const escaped = text[at + 1] === "%";
    result = concat(result, slice(format, offset, escaped ? at + 1 : at));
    offset = escaped ? at + 2 : at + 1;
    if (escaped) continue;
    if (text[offset] === "(") {
      const key = text.slice(offset + 1, (offset = keyEnd(text, offset)) - 1);
      const found = values instanceof Dict ? values.get(key) : fail("type", "format requires a mapping");
      [pending, used] = [[found === undefined ? fail("value", `the format key '${key}' is missing`) : found], 0];
    }
    SPECIFIER.lastIndex = offset;
    const [written = "", flags = "", widthText = "", precisionText, type = ""] = SPECIFIER.exec(text) ?? [];
    offset += written.length;
    const width = amount(widthText);
    const precision = precisionText === undefined ? undefined : Math.max(0, amount(precisionText));
    const specifier = { flags: width < 0 ? `${flags}-` : flags, width: Math.abs(width), precision, type };
    result = concat(result, convert(next(), specifier));
  }
  // Python takes anything with items for a mapping, which need not be used up.
  const isMapping = isList(values) || [Dict, IntRange, Bytes, Undefined].some((type) => values instanceof type);
  if (used < pending.length && !isMapping) fail("type", "not all arguments converted during string formatting");
  return concat(result, slice(format, offset));
}

function convert(value: Value, specifier: Specifier): Str {
  const { flags, width, precision, type } = specifier;
  const align = flags.includes("-") ? "<" : ">";
  if (type === "c") return pad(asCharacter(value), width, align);
  const conversion = CONVERSIONS[type];
  if (conversion) {
    const str = conversion(value);
    return pad(precision === undefined ? str : sliceCodePoints(str, 0, precision), width, align);
  }
  if (!/[diuoxXeEfFgG]/.test(type)) fail("value", `unsupported format character '${type}'`);
  const number = /[oxX]/.test(type) ? intOf(value) : numberOf(value);
  if (number === undefined) return fail("type", `%${type} cannot format a ${typeName(defined(value))}`);
  const [negative, prefix, digits] = numberParts(number, specifier);
  const lead = (negative ? "-" : (["+", " "].find((sign) => flags.includes(sign)) ?? "")) + prefix;
  if (align === ">" && flags.includes("0")) return concat(lead, pad(digits, width - lead.length, ">", "0"));
  return pad(concat(lead, digits), width, align);
}

function asCharacter(value: Value): Str {
  const str = strOf(value);
  if (str !== undefined && countCodePoints(str) === 1) return str;
  return characterOf(intOf(value) ?? fail("type", "%c requires an int or a character"));
}

function numberParts(number: Numeric, { flags, precision, type }: Specifier): [boolean, string, Str] {
  const alternate = flags.includes("#");
  if (/[efg]/i.test(type))
    return [isNegative(toFloat(number)), "", floatDigits(toFloat(number), type, precision, alternate)];
  const int = truncate(number);
  return [int < 0, alternate ? radixPrefix(type) : "", pad(intDigits(int, type), precision ?? 0, ">", "0")];
}
