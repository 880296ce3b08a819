import { COST, spend } from "../budget.ts";
import { fail, pastLimit, unsupported } from "../errors.ts";
import { Float } from "../json.ts";
import { TEMPLATE_LIMITS } from "../limits.ts";
import type { BinaryOperator } from "../syntax/ast.ts";
import { bitLength, divideToEven, floatPower, isNegative, nearestFloat } from "./floats.ts";
import type { Int } from "./value.ts";

export type Numeric = Int | Float;

const TOO_BIG = 10n ** BigInt(TEMPLATE_LIMITS.digits);
const MAX_BITS = bitLength(TOO_BIG);
const WIDE = 1n << 256n;

const absolute = (value: bigint): bigint => (value < 0n ? -value : value);

/** Pays for arithmetic on an integer, or for printing it. */
export function wide(value: Int): bigint {
  const big = BigInt(value);
  spend(absolute(big) < WIDE ? COST.structure : bitLength(big));
  return big;
}

export function toInt(value: bigint): Int {
  if (absolute(wide(value)) >= TOO_BIG) pastLimit("digits");
  const number = Number(value);
  return Number.isSafeInteger(number) ? number : value;
}

export function toFloat(value: Numeric): number {
  if (value instanceof Float) return value.value;
  const number = Number(value);
  return Number.isFinite(number) ? number : fail("value", "int too large to convert to float");
}

export function truncate(value: Numeric): Int {
  if (!(value instanceof Float)) return value;
  if (!Number.isFinite(value.value)) fail("value", "cannot convert an infinite or NaN float to an integer");
  return toInt(BigInt(Math.trunc(value.value)));
}

export function negate(value: Numeric): Numeric {
  if (value instanceof Float) return new Float(-value.value);
  return typeof value === "bigint" ? toInt(-value) : 0 - value;
}

export function isBelowZero(value: Numeric): boolean {
  return value instanceof Float ? isNegative(value.value) : value < 0;
}

export function roundInt(value: Int, places: number): Int {
  if (places >= 0) return value;
  if (-places > TEMPLATE_LIMITS.digits) return 0;
  const unit = wide(10n ** BigInt(-places));
  return toInt(divideToEven(wide(value), unit) * unit);
}

export function calculate(operator: BinaryOperator, left: Numeric, right: Numeric): Numeric {
  if ((operator === "/" || operator === "//" || operator === "%") && Number(right) === 0) {
    fail("value", "division by zero");
  }
  if (left instanceof Float || right instanceof Float || (operator === "**" && right < 0)) {
    spend(COST.object);
    return new Float(FLOAT_OPERATIONS[operator](toFloat(left), toFloat(right)));
  }
  if (typeof left === "number" && typeof right === "number" && operator !== "**") {
    const result = FLOAT_OPERATIONS[operator](left, right);
    if (operator === "/") return new Float(result);
    // Adding zero turns -0 into 0. Flooring a quotient is exact only while floats have bits to spare.
    if (Math.abs(result) < 2 ** 50 && Math.abs(left) < 2 ** 50) return result + 0;
  }
  const [a, b] = [wide(left), wide(right)];
  return operator === "/" ? new Float(divideInts(a, b)) : toInt(INT_OPERATIONS[operator](a, b));
}

function divideInts(left: bigint, right: bigint): number {
  const size = left === 0n ? 0 : nearestFloat(absolute(left), absolute(right));
  if (size === Infinity) fail("value", "integer division result too large for a float");
  return left < 0n === right < 0n ? size : -size;
}

function intModulo(left: bigint, right: bigint): bigint {
  return ((left % right) + right) % right;
}

function intPower(base: bigint, exponent: bigint): bigint {
  if (absolute(base) <= 1n) return exponent === 0n ? 1n : base ** (2n - (exponent % 2n));
  return (bitLength(base) - 1) * Number(exponent) > MAX_BITS ? pastLimit("digits") : base ** exponent;
}

function floatModulo(left: number, right: number): number {
  const remainder = left % right;
  if (remainder === 0) return right < 0 ? -0 : 0;
  return remainder < 0 === right < 0 ? remainder : remainder + right;
}

function floatQuotient(left: number, right: number): number {
  const remainder = left % right;
  const quotient = (left - remainder) / right - (remainder !== 0 && remainder < 0 !== right < 0 ? 1 : 0);
  if (quotient === 0) return isNegative(left / right) ? -0 : 0;
  return Math.floor(quotient) + (quotient - Math.floor(quotient) > 0.5 ? 1 : 0);
}

function power(base: number, exponent: number): number {
  if (base === 1 || (base === -1 && Math.abs(exponent) === Infinity)) return 1;
  if (!Number.isFinite(base) || !Number.isFinite(exponent)) return base ** exponent;
  if (base === 0) return exponent < 0 ? fail("value", "0.0 cannot be raised to a negative power") : base ** exponent;
  if (base < 0 && !Number.isInteger(exponent)) unsupported("a complex number");
  const size = floatPower(Math.abs(base), exponent);
  if (size === Infinity) fail("value", "the result is too large for a float");
  return base < 0 && exponent % 2 !== 0 ? -size : size;
}

const INT_OPERATIONS: Record<Exclude<BinaryOperator, "/">, (left: bigint, right: bigint) => bigint> = {
  "+": (left, right) => left + right,
  "-": (left, right) => left - right,
  "*": (left, right) => left * right,
  "//": (left, right) => (left - intModulo(left, right)) / right,
  "%": intModulo,
  "**": intPower,
};

const FLOAT_OPERATIONS: Record<BinaryOperator, (left: number, right: number) => number> = {
  "+": (left, right) => left + right,
  "-": (left, right) => left - right,
  "*": (left, right) => left * right,
  "/": (left, right) => left / right,
  "//": floatQuotient,
  "%": floatModulo,
  "**": power,
};
