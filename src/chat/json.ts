import { printParseErrorCode, visit } from "jsonc-parser";
import { Float, isJsonArray, isJsonObject, orderedEntries, orderedObject, type Json } from "../jinja/json.ts";
import { positionAt } from "../jinja/position.ts";
import { ChatgateError } from "./errors.ts";
import { REQUEST_LIMITS } from "./limits.ts";

/** Parses JSON as Python does: `1.0` stays a float, big integers stay exact and keys keep their order. */
export function parseJson(text: string): Json {
  const json = text.replace(/^\uFEFF/, "");
  // Each open container collects its values; an object's alternate with their keys.
  const open: Json[][] = [];
  let values: Json[] = [];
  const begin = (offset: number): void => {
    if (open.length >= REQUEST_LIMITS.depth) {
      throw invalid(json, offset, `nested deeper than the limit of ${REQUEST_LIMITS.depth} levels`);
    }
    open.push(values);
    values = [];
  };
  const end = (value: Json): void => {
    values = open.pop() ?? [];
    values.push(value);
  };
  visit(
    json,
    {
      onObjectBegin: begin,
      onArrayBegin: begin,
      onObjectProperty: (key) => void values.push(key),
      onObjectEnd: () => end(orderedObject(pairs(values))),
      onArrayEnd: () => end(values),
      onLiteralValue: (value: Json, offset, length) =>
        void values.push(typeof value === "number" ? numberFrom(json.slice(offset, offset + length)) : value),
      onError: (code, offset) => {
        throw invalid(
          json,
          offset,
          printParseErrorCode(code)
            .replaceAll(/\B[A-Z]/g, " $&")
            .toLowerCase(),
        );
      },
    },
    { disallowComments: true },
  );
  return values[0] ?? null;
}

/** JSON as JavaScript reads it, or undefined for text that is none. */
export function readJson(text: string): Json | undefined {
  try {
    return JSON.parse(text) as Json;
  } catch {
    return undefined;
  }
}

function invalid(json: string, offset: number, problem: string): ChatgateError {
  const { line, column } = positionAt(json, offset);
  const cause = json.slice(offset).trim() === "" ? "the text ends early; is it empty or truncated?" : problem;
  return new ChatgateError(`invalid JSON at ${json.includes("\n") ? `line ${line}, ` : ""}column ${column}: ${cause}`);
}

function pairs(values: readonly Json[]): [string, Json][] {
  const entries: [string, Json][] = [];
  for (let index = 0; index < values.length; index += 2) {
    entries.push([values[index] as string, values[index + 1] as Json]);
  }
  return entries;
}

function numberFrom(literal: string): Json {
  if (/[.eE]/.test(literal)) return pythonFloat(Number(literal));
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
  if (typeof value === "bigint") return String(value);
  if (value instanceof Float || (typeof value === "number" && !Number.isFinite(value))) return floatLiteral(+value);
  const inner = margin + " ".repeat(indent);
  const enclose = (open: string, items: string[], close: string): string =>
    indent === 0 || items.length === 0
      ? open + items.join(",") + close
      : `${open}\n${inner}${items.join(`,\n${inner}`)}\n${margin}${close}`;
  if (isJsonArray(value)) {
    const items = value.map((item) => stringifyJson(item, indent, inner));
    const numbers = indent > 0 && value.every((item) => typeof item === "number");
    return numbers ? `[${items.join(", ")}]` : enclose("[", items, "]");
  }
  if (isJsonObject(value)) {
    const colon = indent === 0 ? ":" : ": ";
    const members = orderedEntries(value).map(
      ([key, item]) => JSON.stringify(key) + colon + stringifyJson(item, indent, inner),
    );
    return enclose("{", members, "}");
  }
  return JSON.stringify(value) ?? "null";
}

function floatLiteral(value: number): string {
  if (Number.isNaN(value)) throw new ChatgateError("NaN cannot be written as JSON");
  if (!Number.isFinite(value)) return value > 0 ? "1e999" : "-1e999";
  const digits = Object.is(value, -0) ? "-0" : String(value);
  return /[.e]/.test(digits) ? digits : `${digits}.0`;
}
