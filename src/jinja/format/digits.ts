// The digits of a number, without its sign, as both kinds of format write them.
import { reserveText } from "../budget.ts";
import { fail, unsupported } from "../errors.ts";
import { exponentSuffix, floatRepr, scaledDigits } from "../values/floats.ts";
import { wide } from "../values/numbers.ts";
import type { Int } from "../values/value.ts";

const RADIXES: Readonly<Record<string, number>> = { b: 2, o: 8, x: 16, X: 16 };

export function intDigits(value: Int, type: string): string {
  const digits = wide(value)
    .toString(RADIXES[type] ?? 10)
    .replace("-", "");
  return type === "X" ? digits.toUpperCase() : digits;
}

export function radixPrefix(type: string): string {
  return RADIXES[type] ? `0${type}` : "";
}

export function characterOf(code: Int): string {
  if (code >= 0xd800 && code <= 0xdfff) unsupported("a surrogate code point");
  return code >= 0 && code <= 0x10ffff ? String.fromCodePoint(Number(code)) : fail("value", "not a code point");
}

function withPoint(digits: string, places: number, keepPoint: boolean): string {
  const padded = digits.padStart(places + 1, "0");
  const whole = padded.length - places;
  return padded.slice(0, whole) + (places > 0 || keepPoint ? "." : "") + padded.slice(whole);
}

/** The first `count` significant digits, and the power of ten of the first. */
function significant(size: number, count: number): [digits: string, exponent: number] {
  if (size === 0) return ["0".repeat(count), 0];
  // The shortest spelling can round up to the next power of ten, so start one below it.
  for (let exponent = Number(size.toExponential().split("e")[1]) - 1; ; exponent++) {
    const digits = scaledDigits(size, count - 1 - exponent);
    if (digits.length <= count) return [digits, exponent];
  }
}

function withoutTrailingZeros(digits: string): string {
  let end = digits.length;
  if (digits.includes(".")) while (digits[end - 1] === "0") end--;
  return digits.slice(0, digits[end - 1] === "." ? end - 1 : end);
}

/** `g`, or with `asFloat` the format with no type, which always looks like a float. */
function general(size: number, precision: number, alternate: boolean, asFloat: boolean): string {
  const count = Math.max(1, precision);
  const [digits, exponent] = significant(size, count);
  const fixed = exponent >= -4 && exponent < (asFloat ? count - 1 : count);
  const full = withPoint(digits, fixed ? count - 1 - exponent : count - 1, alternate);
  const mantissa = alternate ? full : withoutTrailingZeros(full);
  if (!fixed) return mantissa + exponentSuffix(exponent);
  return asFloat && !mantissa.includes(".") ? `${mantissa}.0` : mantissa;
}

function lowerCaseDigits(size: number, type: string, precision: number | undefined, alternate: boolean): string {
  if (!Number.isFinite(size)) return floatRepr(size);
  if (type === "" && precision === undefined)
    return alternate ? floatRepr(size).replace(/^\d(?=e)/, "$&.") : floatRepr(size);
  const places = precision ?? 6;
  reserveText(places);
  if (type === "f") return withPoint(scaledDigits(size, places), places, alternate);
  if (type !== "e") return general(size, places, alternate, type === "");
  const [digits, exponent] = significant(size, places + 1);
  return withPoint(digits, places, alternate) + exponentSuffix(exponent);
}

export function floatDigits(value: number, type: string, precision: number | undefined, alternate: boolean): string {
  const digits = lowerCaseDigits(Math.abs(value), type.toLowerCase(), precision, alternate);
  return type === type.toLowerCase() ? digits : digits.toUpperCase();
}
