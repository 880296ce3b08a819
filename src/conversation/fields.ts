import type { ChatRequest } from "../chat/request.ts";
import { isJsonArray, isJsonObject, orderedEntries, type Json, type JsonObject, type JsonPath } from "../jinja/json.ts";
import { REASONING_FIELDS } from "./builders.ts";
import { valueAt, withValue } from "./paths.ts";

/** `call` is a call's name, `tool` a tool's name or description, and `name` the name on a message. */
export type FieldKind = "content" | "reasoning" | "call" | "argument" | "tool" | "schema" | "document" | "id" | "name";

/** A piece of a request's text, which somebody other than the template's author writes. */
export interface Field {
  readonly kind: FieldKind;
  readonly path: JsonPath;
  /** Equal for a field and the spans that print it. */
  readonly address: string;
  readonly text: string;
  /** The index of its message. */
  readonly message?: number | undefined;
  readonly role?: string | undefined;
  /** A faithful template may leave it out: it is blank, a number, an id, a name on a message or a document's title. */
  readonly optional?: true | undefined;
  /** It is the name of the path's last step, not the value there. */
  readonly key?: true | undefined;
  /** For a key, its value when that is a number, a boolean or null. */
  readonly scalar?: Json | undefined;
  /** It is a value inside a structure, which a template may print as JSON. */
  readonly nested?: true | undefined;
}

type Base = Pick<Field, "kind" | "message" | "role">;

export const listAt = (value: Json | undefined): readonly Json[] => (isJsonArray(value) ? value : []);
const entriesAt = (value: Json | undefined): [string, Json][] => (isJsonObject(value) ? orderedEntries(value) : []);

export const addressOf = ({ path, key }: Pick<Field, "path" | "key">): string => (key ? "\0" : "") + path.join("\0");

/** Every template is probed with the same frozen lists, so each is read once. A row of a log comes only once. */
const read = new WeakMap<object, { readonly variant: string; readonly fields: Field[] }>();

function fieldsIn(
  list: readonly JsonObject[],
  variant: string,
  each: (item: JsonObject, index: number) => Field[],
): Field[] {
  if (!Object.isFrozen(list)) return list.flatMap(each);
  const known = read.get(list);
  if (known?.variant === variant) return known.fields;
  const fields = list.flatMap(each);
  read.set(list, { variant, fields });
  return fields;
}

/** In the order in which a model would write them. */
export function fieldsOf({ messages, tools, documents }: ChatRequest, reasoningFields = REASONING_FIELDS): Field[] {
  return [
    ...fieldsIn(tools ?? [], "tools", (tool, index) => toolFields(tool, ["tools", index])),
    ...(documents ?? []).flatMap((document, index) =>
      entriesAt(document).flatMap(([key, text]) =>
        textField(text, ["documents", index, key], { kind: "document", ...(key !== "text" && { optional: true }) }),
      ),
    ),
    ...fieldsIn(messages, reasoningFields.join(), (message, index) => messageFields(message, index, reasoningFields)),
  ];
}

function textField(text: Json | undefined, path: JsonPath, base: Omit<Field, "path" | "address" | "text">): Field[] {
  if (typeof text !== "string") return [];
  const { kind, message, role, key, scalar } = base;
  const structured = kind !== "content" && kind !== "reasoning" && path.at(-1) !== "arguments";
  const [nested, optional] = [structured || base.nested, text.trim() === "" || base.optional];
  // Every rule reads every field, which is several times as quick if all have the same keys.
  return [{ kind, path, address: addressOf({ path, key }), text, message, role, optional, key, scalar, nested }];
}

/** Calls and tools come with or without a `function` wrapper. */
function unwrapped(item: Json, path: JsonPath): [JsonObject, JsonPath] {
  if (!isJsonObject(item)) return [{}, path];
  return isJsonObject(item["function"]) ? [item["function"], [...path, "function"]] : [item, path];
}

function messageFields(message: JsonObject, index: number, reasoningFields: readonly string[]): Field[] {
  const path = ["messages", index];
  const { role } = message;
  const base = (kind: FieldKind): Base => ({ kind, message: index, role: typeof role === "string" ? role : undefined });
  const label = (text: Json | undefined, at: JsonPath, kind: FieldKind): Field[] =>
    text === undefined ? [] : textField(text, at, { ...base(kind), optional: true });
  return [
    ...label(message["name"], [...path, "name"], "name"),
    ...label(message["tool_call_id"], [...path, "tool_call_id"], "id"),
    ...reasoningFields
      .filter((name) => name in message)
      .flatMap((name) => textField(message[name], [...path, name], base("reasoning"))),
    ...contentFields(message["content"], [...path, "content"], base("content")),
    ...listAt(message["tool_calls"]).flatMap((item, position) => {
      const [{ name, arguments: values }, at] = unwrapped(item, [...path, "tool_calls", position]);
      const given = typeof values === "string" && /^\s*\{\s*\}\s*$/.test(values) ? undefined : values;
      return [
        ...label(valueAt(item, ["id"]), [...path, "tool_calls", position, "id"], "id"),
        ...textField(name, [...at, "name"], base("call")),
        ...(typeof given === "string" ? textField : dataFields)(given, [...at, "arguments"], base("argument")),
      ];
    }),
  ];
}

function contentFields(content: Json | undefined, path: JsonPath, base: Base): Field[] {
  if (isJsonObject(content)) return dataFields(content, path, base);
  if (!isJsonArray(content)) return textField(content, path, base);
  return content.flatMap((part, index) =>
    isJsonObject(part) && part["type"] !== undefined
      ? textField(part["text"], [...path, index, "text"], base)
      : dataFields(part, [...path, index], base),
  );
}

function dataFields(value: Json | undefined, path: JsonPath, base: Base): Field[] {
  return [
    ...textField(value, path, { ...base, nested: true }),
    ...(typeof value === "number" ? textField(String(value), path, { ...base, nested: true, optional: true }) : []),
    ...listAt(value).flatMap((item, index) => dataFields(item, [...path, index], base)),
    ...entriesAt(value).flatMap(([key, item]) => {
      const isScalar = typeof item !== "string" && !isJsonArray(item) && !isJsonObject(item);
      const name = textField(key, [...path, key], {
        ...base,
        key: true,
        nested: true,
        ...(isScalar && { scalar: item }),
      });
      return [...name, ...dataFields(item, [...path, key], base)];
    }),
  ];
}

function toolFields(tool: JsonObject, path: JsonPath): Field[] {
  const [{ name, description, parameters }, at] = unwrapped(tool, path);
  return [
    ...textField(name, [...at, "name"], { kind: "tool" }),
    ...textField(description, [...at, "description"], { kind: "tool" }),
    ...schemaFields(parameters, [...at, "parameters"]),
  ];
}

/** Names, descriptions and choices. Keywords and type names are left out: formats spell them in their own ways. */
function schemaFields(schema: Json | undefined, path: JsonPath): Field[] {
  return entriesAt(schema).flatMap(([keyword, value]) => {
    const at = [...path, keyword];
    switch (keyword) {
      case "description":
        return textField(value, at, { kind: "schema" });
      case "enum":
        return listAt(value).flatMap((choice, index) => textField(choice, [...at, index], { kind: "schema" }));
      case "properties":
        return entriesAt(value).flatMap(([name, inner]) => [
          ...textField(name, [...at, name], { kind: "schema", key: true }),
          ...schemaFields(inner, [...at, name]),
        ]);
      case "$defs":
      case "definitions":
        return entriesAt(value).flatMap(([name, inner]) => schemaFields(inner, [...at, name]));
      case "items":
        return schemaFields(value, at);
      case "anyOf":
      case "oneOf":
      case "allOf":
        return listAt(value).flatMap((inner, index) => schemaFields(inner, [...at, index]));
      default:
        return [];
    }
  });
}

export function isToolName({ kind, path }: Field): boolean {
  return kind === "call" || kind === "name" || (kind === "tool" && path.at(-1) === "name");
}

/** A tool is renamed wherever it is offered, called or answered, and an id in both the call and its result. */
export function withText(request: ChatRequest, field: Field, text: string | number): ChatRequest {
  const isLinked = isToolName(field) ? isToolName : ({ kind }: Field): boolean => kind === "id";
  if (!isLinked(field)) return withValue(request, field.path, text);
  return fieldsOf(request)
    .filter((other) => isLinked(other) && other.text === field.text)
    .reduce((renamed, { path }) => withValue(renamed, path, String(text)), request);
}
