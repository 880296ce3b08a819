import { Float, isJsonArray, isJsonObject, orderedEntries, type Json } from "../jinja/json.ts";
import { ChatgateError } from "./errors.ts";
import { JsonReader } from "./json-reader.ts";
import { REQUEST_LIMITS } from "./limits.ts";

/** Parses JSON as Python does: `1.0` stays a float, big integers stay exact and keys keep their order. */
export function parseJson(text: string): Json {
  return new JsonReader(text.replace(/^\uFEFF/, ""), numberFrom).read();
}

/** JSON as JavaScript reads it, or undefined for text that is none. */
export function readJson(text: string): Json | undefined {
  try {
    return JSON.parse(text) as Json;
  } catch {
    return undefined;
  }
}

const SAFE_DIGITS = 15;

function numberFrom(literal: string): Json {
  if (/[.eE]/.test(literal)) return pythonFloat(Number(literal));
  if (literal.length <= SAFE_DIGITS) return Number(literal) || 0;
  if (literal.length > REQUEST_LIMITS.digits) {
    throw new ChatgateError(`an integer is longer than the limit of ${REQUEST_LIMITS.digits} digits`);
  }
  return pythonInt(BigInt(literal));
}

export function pythonFloat(value: number): number | Float {
  return Number.isInteger(value) ? new Float(value) : value;
}

export function pythonInt(value: bigint): number | bigint {
  return Number.isSafeInteger(Number(value)) ? Number(value) : value;
}

/** The reverse of `parseJson`. With `indent`, lists of numbers still stay on one line. */
export function stringifyJson(value: unknown, indent = 0, margin = ""): string {
  if (typeof value === "string") return JSON.stringify(value);
  if (typeof value === "bigint") return String(value);
  if (value instanceof Float || (typeof value === "number" && !Number.isFinite(value))) return floatLiteral(+value);
  const inner = indent === 0 ? margin : margin + " ".repeat(indent);
  if (isJsonArray(value)) {
    const items = value.map((item) => stringifyJson(item, indent, inner));
    const numbers = indent > 0 && value.every((item) => typeof item === "number");
    return numbers ? `[${items.join(", ")}]` : enclosed("[", items, "]", margin, inner);
  }
  if (isJsonObject(value)) {
    const colon = indent === 0 ? ":" : ": ";
    const members = orderedEntries(value).map(
      ([key, item]) => JSON.stringify(key) + colon + stringifyJson(item, indent, inner),
    );
    return enclosed("{", members, "}", margin, inner);
  }
  return JSON.stringify(value) ?? "null";
}

function enclosed(open: string, items: readonly string[], close: string, margin: string, inner: string): string {
  if (inner === margin || items.length === 0) return open + items.join(",") + close;
  return `${open}\n${inner}${items.join(`,\n${inner}`)}\n${margin}${close}`;
}

function floatLiteral(value: number): string {
  if (Number.isNaN(value)) throw new ChatgateError("NaN cannot be written as JSON");
  if (!Number.isFinite(value)) return value > 0 ? "1e999" : "-1e999";
  const digits = Object.is(value, -0) ? "-0" : String(value);
  return /[.e]/.test(digits) ? digits : `${digits}.0`;
}
