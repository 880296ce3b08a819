import { ChatgateError } from "../chat/errors.ts";
import { fieldName } from "../conversation/paths.ts";
import { isJsonObject, type JsonPath } from "../jinja/json.ts";
import { quote } from "../jinja/visible.ts";
import { choices, suggestion } from "./names.ts";
import * as z from "zod";

type Issue = z.core.$ZodIssue;

const KINDS: Readonly<Record<string, string>> = {
  array: "a list",
  object: "a mapping",
  record: "a mapping",
  string: "text; put it in quotes",
  boolean: "true or false",
  int: "a whole number",
};

export const text = z.string().min(1, "must not be empty");
export const hash = z.string().regex(/^[0-9a-f]{64}$/, "must be a SHA-256");
export const hashes = z.record(z.string(), hash);

/** Call before `validate`, which would complain of a newer format's keys instead. */
export function refuseNewerFormat(name: string, value: unknown, known: number): void {
  const version = isJsonObject(value) ? value["version"] : undefined;
  if (typeof version !== "number" || version <= known) return;
  throw new ChatgateError(
    `${name} has the newer format version ${version}; this chatgate reads version ${known}. Upgrade chatgate.`,
  );
}

/** An object that answers an unknown key with the nearest known one. */
export function mapping<Shape extends z.ZodRawShape>(shape: Shape): z.ZodObject<Shape, z.core.$strict> {
  return z.strictObject(shape, {
    error(issue) {
      const [key] = issue.code === "unrecognized_keys" ? issue.keys : [];
      return key === undefined ? undefined : `unknown key ${quote(key)}. ${suggestion(key, Object.keys(shape))}`;
    },
  });
}

/** People leave the brackets off a list of one. */
export function oneOrMore<Item extends z.ZodType>(item: Item): z.ZodUnion<[Item, z.ZodArray<Item>]> {
  return z.union([item, z.array(item)]);
}

export function listOf<Item>(value: Item | Item[] | null | undefined): Item[] {
  if (value == null) return [];
  return Array.isArray(value) ? value : [value];
}

/** `locate` names the place of a path, such as `chatgate.yaml:7`. */
export function validate<Schema extends z.ZodType>(
  schema: Schema,
  value: unknown,
  locate: (path: JsonPath) => string,
): z.output<Schema> {
  const result = schema.safeParse(value, { reportInput: true });
  if (result.success) return result.data;
  const issues = result.error.issues.flatMap((issue) => specific(issue));
  // A misspelt key also leaves the right one missing; the spelling is the cause.
  const unknownKeys = issues.filter((issue) => issue.code === "unrecognized_keys");
  const lines = (unknownKeys.length > 0 ? unknownKeys : issues).slice(0, 10).map((issue) => {
    const path = issue.path.filter((step) => typeof step !== "symbol");
    const key = issue.code === "unrecognized_keys" ? issue.keys.slice(0, 1) : [];
    return `${locate([...path, ...key])}: ${path.length > 0 ? `${fieldName(path)}: ` : ""}${describe(issue)}`;
  });
  throw new ChatgateError(lines.join("\n"));
}

/** Of a union's alternatives, keeps the one that has the value's own shape. */
function specific(issue: Issue): Issue[] {
  if (issue.code !== "invalid_union" || issue.errors.length === 0) return [issue];
  const misfit = ({ path, code, input }: Issue): boolean =>
    path.length === 0 && (code === "invalid_type" || (code === "invalid_value" && typeof input === "object"));
  const inner = issue.errors.find((issues) => !issues.some(misfit)) ?? issue.errors[0] ?? [];
  return inner.flatMap((each) => specific({ ...each, path: [...issue.path, ...each.path] }));
}

function describe(issue: Issue): string {
  if (issue.code === "invalid_key") return issue.issues[0]?.message ?? issue.message;
  if (issue.code === "invalid_type") {
    return issue.input == null ? "a value is missing" : `must be ${KINDS[issue.expected] ?? `a ${issue.expected}`}`;
  }
  if (issue.code !== "invalid_value" || !issue.message.startsWith("Invalid")) return issue.message;
  const [given, allowed] = [String(issue.input), issue.values.map(String)];
  if (allowed.includes(given) && typeof issue.input === "string") return `write ${given} without quotes`;
  if (issue.input == null) return `a value is missing. ${choices(allowed)}`;
  return `${quote(given)} is not allowed. ${suggestion(given, allowed)}`;
}
