// Exact arithmetic on the value of a float, where JavaScript rounds differently from Python.
import { spend } from "../budget.ts";

const BIG_ARITHMETIC = 200;

export function bitLength(value: bigint): number {
  if (value === 0n) return 0;
  const hex = (value < 0n ? -value : value).toString(16);
  return 4 * hex.length + 28 - Math.clz32(Number.parseInt(hex.charAt(0), 16));
}

export function isNegative(value: number): boolean {
  return value < 0 || Object.is(value, -0);
}

/** A finite float as a fraction in lowest terms. */
export function ratioOf(value: number): [numerator: bigint, denominator: bigint] {
  let doublings = 0;
  let scaled = value;
  for (; !Number.isInteger(scaled); scaled *= 2) doublings++;
  spend(BIG_ARITHMETIC + doublings);
  return [BigInt(scaled), 1n << BigInt(doublings)];
}

export function divideToEven(numerator: bigint, denominator: bigint): bigint {
  if (numerator < 0n) return -divideToEven(-numerator, denominator);
  const quotient = numerator / denominator;
  const excess = 2n * (numerator % denominator) - denominator;
  return excess > 0n || (excess === 0n && quotient % 2n === 1n) ? quotient + 1n : quotient;
}

/** The float nearest to a fraction of positive integers. */
export function nearestFloat(numerator: bigint, denominator: bigint): number {
  const scale = (shift: number): [bigint, bigint] =>
    shift >= 0 ? [numerator << BigInt(shift), denominator] : [numerator, denominator << BigInt(-shift)];
  const estimate = bitLength(numerator) - bitLength(denominator);
  const [top, bottom] = scale(-estimate);
  const shift = Math.min(1074, (top >= bottom ? 52 : 53) - estimate);
  const mantissa = divideToEven(...scale(shift));
  if (shift <= 0) return Number(mantissa << BigInt(-shift));
  // In two halves, because 2 ** 1074 is not a float.
  return Number(mantissa) / Number(1n << BigInt(shift >> 1)) / Number(1n << BigInt(shift - (shift >> 1)));
}

/** `|value| × 10^places`, rounded half to even. */
export function scaledDigits(value: number, places: number): string {
  // No float has a digit further out than this.
  const exact = Math.min(places, 1100);
  const [numerator, denominator] = ratioOf(Math.abs(value));
  const power = 10n ** BigInt(Math.abs(exact));
  spend(8 * Math.abs(exact));
  const rounded =
    exact >= 0 ? divideToEven(numerator * power, denominator) : divideToEven(numerator, denominator * power);
  return String(rounded) + "0".repeat(places - exact);
}

export function roundFloat(value: number, places: number): number {
  if (!Number.isFinite(value) || places > 400) return value;
  const rounded = places < -400 ? 0 : Number(`${scaledDigits(value, places)}e${-places}`);
  return isNegative(value) ? -rounded : rounded;
}

export function exponentSuffix(exponent: number): string {
  return `e${exponent < 0 ? "-" : "+"}${String(Math.abs(exponent)).padStart(2, "0")}`;
}

export function floatRepr(value: number): string {
  spend(16);
  if (Number.isNaN(value)) return "nan";
  const sign = isNegative(value) ? "-" : "";
  const size = Math.abs(value);
  if (size === Infinity) return `${sign}inf`;
  if (size === 0 || (size >= 1e-4 && size < 1e16)) return `${sign}${size}${Number.isInteger(size) ? ".0" : ""}`;
  const [mantissa, exponent] = size.toExponential().split("e");
  return `${sign}${mantissa}${exponentSuffix(Number(exponent))}`;
}

const BITS = 160n;
const ONE = 1n << BITS;

/** The logarithm of a fixed-point number from 1/2 to 2, by the series for the inverse hyperbolic tangent. */
function fixedLog(value: bigint): bigint {
  const ratio = ((value - ONE) << BITS) / (value + ONE);
  const square = (ratio * ratio) / ONE;
  let sum = 0n;
  for (let term = ratio, odd = 1n; term !== 0n; term = (term * square) / ONE, odd += 2n) sum += term / odd;
  return 2n * sum;
}

const LOG_TWO = fixedLog(2n * ONE);

/** A power of a positive base, correctly rounded. JavaScript's is often one bit away from the C library's. */
export function floatPower(base: number, exponent: number): number {
  const estimate = base ** exponent;
  if (estimate === 0 || !Number.isFinite(estimate) || !Number.isFinite(base * exponent)) return estimate;
  spend(10 * BIG_ARITHMETIC);
  const [numerator, denominator] = ratioOf(base);
  const [top, bottom] = ratioOf(exponent);
  if (bottom === 1n && Math.abs(exponent) <= 64) {
    const [over, under] = top < 0n ? [denominator, numerator] : [numerator, denominator];
    return nearestFloat(over ** BigInt(Math.abs(exponent)), under ** BigInt(Math.abs(exponent)));
  }
  const twos = BigInt(bitLength(numerator) - bitLength(denominator));
  const logarithm =
    ((fixedLog((numerator << (BITS - twos + 1100n)) / (denominator << 1100n)) + twos * LOG_TWO) * top) / bottom;
  const rest = logarithm % LOG_TWO;
  let sum = 0n;
  for (let term = ONE, count = 1n; term !== 0n; term = (term * rest) / ONE / count++) sum += term;
  const shift = logarithm / LOG_TWO;
  return shift >= 0n ? nearestFloat(sum << shift, ONE) : nearestFloat(sum, ONE << -shift);
}
