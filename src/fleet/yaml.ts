import { parseAllDocuments, type Document } from "yaml";
import { ChatgateError, messageOf } from "../chat/errors.ts";
import { pythonFloat, pythonInt } from "../chat/json.ts";
import { REQUEST_LIMITS } from "../chat/limits.ts";
import { orderedObject, type Json } from "../jinja/json.ts";
import { positionAt } from "../jinja/position.ts";

/** The documents of a YAML text, leaving out empty ones. */
export function parseYaml(text: string): Document.Parsed[] {
  const documents = parseAllDocuments(text, { intAsBigInt: true, merge: true, prettyErrors: false });
  for (const { errors, warnings } of documents) {
    const [problem] = [...errors, ...warnings];
    if (!problem) continue;
    const { line, column } = positionAt(text, problem.pos[0]);
    const hint = problem.code === "BLOCK_AS_IMPLICIT_KEY" ? '; put text that holds ": " in quotes' : "";
    throw new ChatgateError(`invalid YAML at line ${line}, column ${column}: ${problem.message}${hint}`);
  }
  return documents.filter(({ contents }) => contents !== null && contents.range[0] < contents.range[1]);
}

/** Keeps what `parseJson` keeps: `1.0`, big integers and the order of keys. */
export function yamlValue(document: Document.Parsed): Json {
  try {
    return toJson(document.toJS({ mapAsMap: true }), 0);
  } catch (error) {
    throw new ChatgateError(`invalid YAML: ${messageOf(error)}`, { cause: error });
  }
}

function toJson(value: unknown, depth: number): Json {
  if (depth > REQUEST_LIMITS.depth) throw new Error(`nested deeper than the limit of ${REQUEST_LIMITS.depth} levels`);
  if (typeof value === "bigint") return pythonInt(value);
  if (typeof value === "number") return pythonFloat(value);
  if (typeof value === "string" || typeof value === "boolean" || value === null) return value;
  if (Array.isArray(value)) return value.map((item) => toJson(item, depth + 1));
  if (!(value instanceof Map)) throw new Error("a date, set or binary value has no JSON form; put it in quotes");
  return orderedObject([...value].map(([key, item]) => [keyText(key), toJson(item, depth + 1)]));
}

function keyText(key: unknown): string {
  if (typeof key === "object" && key !== null) throw new Error("text that starts with {{ must be in quotes");
  return String(key);
}
