// Python's `int(text, base)` and `float(text)`. Each gives undefined where Python raises a ValueError.
import { TEMPLATE_LIMITS } from "../limits.ts";
import { spell, type Str } from "../text/str.ts";
import { toInt } from "./numbers.ts";
import type { Int } from "./value.ts";

const DECIMAL = /\p{Nd}/u;
const FLOAT = /^[-+]?(?:\d+(?:\.\d*)?|\.\d+)(?:e[-+]?\d+)?$/;
const PREFIX_BASES: ReadonlyMap<string, number> = new Map([
  ["0b", 2],
  ["0o", 8],
  ["0x", 16],
]);

/** Unicode lays out each script's digits in order, in blocks of ten. */
function asciiDigit(digit: string): string {
  const code = digit.codePointAt(0) ?? 0;
  let zero = code;
  while (DECIMAL.test(String.fromCodePoint(zero - 1))) zero--;
  return String((code - zero) % 10);
}

function normalize(str: Str): string {
  const text = spell(str).replaceAll("\x85", " ");
  if (text.includes("\ufeff")) return "";
  return text
    .trim()
    .replaceAll(/(?!\d)\p{Nd}/gu, asciiDigit)
    .replaceAll(/[A-Z]+/g, (letters) => letters.toLowerCase());
}

export function parseFloatText(str: Str): number | undefined {
  const text = normalize(str).replaceAll(/(?<=\d)_(?=\d)/g, "");
  if (/^[-+]?inf(?:inity)?$/.test(text)) return text.startsWith("-") ? -Infinity : Infinity;
  if (/^[-+]?nan$/.test(text)) return Number.NaN;
  return FLOAT.test(text) ? Number(text) : undefined;
}

export function parseIntText(str: Str, givenBase = 10): Int | undefined {
  if (givenBase !== 0 && (givenBase < 2 || givenBase > 36)) return undefined;
  const text = normalize(str);
  let body = text.replace(/^[-+]/, "");
  const prefixBase = PREFIX_BASES.get(body.slice(0, 2));
  const base = givenBase || (prefixBase ?? 10);
  if (base === prefixBase) body = body.slice(2).replace(/^_/, "");
  else if (givenBase === 0 && body.startsWith("0") && /[^0_]/.test(body)) return undefined;
  const digits = body.replaceAll(/(?<=[^_])_(?=[^_])/g, "");
  if (digits === "" || digits.length > TEMPLATE_LIMITS.digits) return undefined;
  let value: Int = 0;
  for (const character of digits) {
    const digit = Number.parseInt(character, base);
    if (Number.isNaN(digit)) return undefined;
    value = toInt(BigInt(value) * BigInt(base) + BigInt(digit));
  }
  return text.startsWith("-") ? toInt(-BigInt(value)) : value;
}
