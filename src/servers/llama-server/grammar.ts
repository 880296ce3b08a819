// The server turns the tools' schemas into a grammar for the reply, and refuses a request whose schema it cannot turn.
import { readJson } from "../../chat/json.ts";
import { calling } from "../../conversation/builders.ts";
import { isJsonArray, isJsonObject } from "../../jinja/json.ts";
import type { Given } from "../body.ts";
import type { Abilities } from "./abilities.ts";
import type { LlamaTemplate } from "./template.ts";
import { ANSWER, ARGUMENT, CALLS, differences, FUNCTION, trialOf, tried, WITH_TOOLS } from "./trials.ts";
import { quote } from "../../jinja/visible.ts";
import { spanAt } from "../../conversation/paths.ts";

/**
 * How much of a schema is converted.
 * - `json`: all of it.
 * - `unmarked`: all of it, but only if a call is required, since no marker would set the grammar off.
 * - `tagged`: each argument that is not a string.
 * - `references`: none, but each `$ref` is looked up.
 */
export type Grammar = "json" | "unmarked" | "tagged" | "references" | "none";

const TYPES = ["string", "number", "integer", "boolean", "null", "array", "object"];
const STRING_KEYS = ["pattern", "minLength", "maxLength"];

/** From how the template writes a call. */
export function grammarOf(template: LlamaTemplate, { calls }: Abilities): Grammar {
  const [answered, called] = [ANSWER, calling(...CALLS)].map((reply) => tried(template, [reply], WITH_TOOLS));
  if (!calls || answered === undefined || called === undefined) return "none";
  const [, call] = differences(answered, called);
  const isJsonString = (word: string): boolean => new RegExp(String.raw`[{:]\s*"${word}"`).test(call);
  if (!call.includes(FUNCTION)) return "none";
  if (!isJsonString(FUNCTION)) return isJsonString(ARGUMENT) ? "json" : "tagged";
  const start = call.indexOf("{");
  const json = call.slice(start, call.lastIndexOf("}") + 1);
  if (readJson(json) === undefined) {
    const { spans } = template.trace(trialOf([calling(...CALLS)], WITH_TOOLS));
    const at = spanAt(spans, called.lastIndexOf(FUNCTION))?.site;
    template.stopsServer(`it writes a tool call that looks like JSON and is not: ${quote(json, 90)}`, at);
  }
  return /^[\s[]*$/.test(call.slice(0, start)) ? "unmarked" : "json";
}

export function checkSchemas(body: Given, grammar: Grammar, ignoresReplySchema = false): void {
  // A schema for the reply takes the place of the tools' grammar.
  const format = body.get("response_format");
  const reply = [format.get("json_schema").get("schema"), format.get("schema"), body.get("json_schema")].find(
    (schema) => membersOf(schema).length > 0,
  );
  if (reply && !ignoresReplySchema) return checkSchema(reply, "json");
  const choice = body.get("tool_choice").value;
  if (choice === "none" || grammar === "none" || (grammar === "unmarked" && choice !== "required")) return;
  for (const tool of membersOf(body.get("tools"))) {
    const parameters = tool.get("function").get("parameters");
    if (parameters.present) checkSchema(parameters, grammar);
  }
}

function checkSchema(root: Given, grammar: Grammar): void {
  checkReferences(root, root);
  if (grammar === "references") return;
  const properties = membersOf(root.get("properties"));
  const schemas = grammar === "tagged" ? properties.filter((schema) => !mayBeString(schema, root)) : [root];
  const seen = new Set<unknown>();
  // The loop also visits what is added meanwhile, and a schema that refers to itself only once.
  for (const schema of schemas) {
    if (!seen.has(schema.value)) for (const inner of convert(schema, root)) schemas.push(inner);
    seen.add(schema.value);
  }
}

function membersOf(given: Given): Given[] {
  if (isJsonArray(given.value)) return given.items();
  return isJsonObject(given.value) ? given.entries().map(([, member]) => member) : [];
}

function checkReferences(schema: Given, root: Given): void {
  if (schema.get("$ref").isString()) targetOf(schema.get("$ref"), root);
  else for (const member of membersOf(schema)) checkReferences(member, root);
}

function targetOf(reference: Given, root: Given): Given {
  const [start, ...steps] = reference.string().value.split("/");
  const step = (at: Given, key: string): Given => (isJsonArray(at.value) && at.items()[Number(key)]) || at.get(key);
  const target = steps.reduce(step, root);
  const resolves = start === "#" && steps.length > 0 && target.value !== undefined;
  return resolves ? target : reference.expected('a path to a place in the same schema, such as "#/$defs/Name"');
}

const alternativesOf = (schema: Given): Given[] => membersOf(schema.get("oneOf").optional() ?? schema.get("anyOf"));

function typesOf(schema: Given): Given[] {
  const type = schema.get("type");
  return isJsonArray(type.value) ? type.items() : type.present ? [type] : [];
}

function resolved(schema: Given, root: Given): Given {
  return schema.get("$ref").present ? targetOf(schema.get("$ref"), root) : schema;
}

function mayBeString(schema: Given, root: Given): boolean {
  return [schema, ...alternativesOf(schema)]
    .map((each) => resolved(each, root))
    .some(
      (each) =>
        typesOf(each).some(({ value }) => value === "string") || STRING_KEYS.some((key) => each.get(key).present),
    );
}

/** Refuses this schema, or gives the schemas within it that are converted too. */
function convert(schema: Given, root: Given): Given[] {
  const has = (key: string): boolean => schema.get(key).value !== undefined;
  if (!isJsonObject(schema.value)) return schema.value === null ? [] : schema.expected("a schema object");
  if (has("$ref")) return [targetOf(schema.get("$ref"), root)];
  if (has("oneOf") || has("anyOf")) return alternativesOf(schema);
  if (has("const") || has("enum")) return [];
  if (has("allOf") && !has("properties")) {
    return membersOf(schema.get("allOf")).flatMap((part) => membersOf(resolved(part, root).get("properties")));
  }
  const types = typesOf(schema).map((type) => type.oneOf(TYPES));
  const mayBe = (type: string): boolean => types.length === 0 || types.includes(type);
  const pattern = schema.get("pattern");
  if (mayBe("string") && pattern.isString() && !/^\^[^]*\$$/.test(pattern.value)) {
    pattern.refuse('must start with "^" and end with "$"');
  }
  const [others, items] = [schema.get("additionalProperties"), schema.get(has("items") ? "items" : "prefixItems")];
  return [
    ...(mayBe("object")
      ? [...membersOf(schema.get("properties")), ...(isJsonObject(others.value) ? [others] : [])]
      : []),
    ...(mayBe("array") && items.present ? (isJsonArray(items.value) ? items.items() : [items]) : []),
  ];
}
