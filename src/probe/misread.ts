// Values that a template takes in another way than their writer meant. Only the template can tell.
import type { ChatRequest } from "../chat/request.ts";
import { REASONING_FIELDS } from "../conversation/builders.ts";
import { listAt } from "../conversation/fields.ts";
import { withVariables } from "../conversation/messages.ts";
import { fieldName, valueAt, withValue } from "../conversation/paths.ts";
import { graphOf } from "../jinja/analysis/graph.ts";
import { isJsonArray, isJsonObject, type Json, type JsonObject, type JsonPath } from "../jinja/json.ts";
import { nearName } from "../jinja/near-name.ts";
import { quote } from "../jinja/visible.ts";
import { USUAL_SWITCHES } from "./reasoning-controls.ts";
import type { Renderer } from "./renderer.ts";

type TextOf = (request: ChatRequest) => string | undefined;

const isScalar = (value: Json | undefined): boolean =>
  value != null && typeof value !== "string" && !isJsonArray(value) && !isJsonObject(value);

/** Where a message has a number or a boolean in place of text. */
function scalarPaths({ messages }: ChatRequest): JsonPath[] {
  const paths: JsonPath[] = [];
  for (const [index, message] of messages.entries()) {
    for (const key of ["content", ...REASONING_FIELDS])
      if (isScalar(message[key])) paths.push(["messages", index, key]);
    for (const [position, part] of listAt(message["content"]).entries())
      if (isScalar(valueAt(part, ["text"]))) paths.push(["messages", index, "content", position, "text"]);
  }
  return paths;
}

/** Those that leave no mark in the prompt. They have no text to trace, so each is varied. */
export function lostScalars(request: ChatRequest, textOf: TextOf): JsonPath[] {
  const paths = scalarPaths(request);
  const usual = paths.length > 0 ? textOf(request) : undefined;
  if (usual === undefined) return [];
  return paths.filter((path) => {
    const rendersAlike = (other: Json): boolean => textOf(withValue(request, path, other)) === usual;
    // Reasoning may be left out even as text.
    if (path[2] !== "content" && rendersAlike("some text")) return false;
    // 0 and false fail a bare `if`, which another number would pass.
    return rendersAlike("") || rendersAlike(Number(valueAt(request, path)) === 1 ? 2 : 1);
  });
}

/** Each as its cause and remedy. `known` are variables that are judged elsewhere. */
export function slipsOnModel(request: ChatRequest, renderer: Renderer, known: JsonObject = {}): string[] {
  const scalars = lostScalars(request, (each) => renderer.text(each)).map((path) => {
    const kind = typeof valueAt(request, path) === "boolean" ? "boolean" : "number";
    return `${fieldName(path)} is read as a ${kind}, which never reaches the prompt; put it in quotes`;
  });
  const variables = Object.entries(request.chat_template_kwargs ?? {})
    .filter(([name, value]) => known[name] !== value)
    .flatMap(
      ([name, value]) => misspelt(name, request, renderer) ?? textForSwitch(name, value, request, renderer) ?? [],
    );
  return [...scalars, ...variables];
}

/** A variable that is near none of the template's is meant for another model, as is one given in both spellings. */
function misspelt(name: string, request: ChatRequest, renderer: Renderer): string | undefined {
  const { sources, model } = renderer;
  if (USUAL_SWITCHES.includes(name) || [...sources.values()].some(({ variables }) => variables.has(name)))
    return undefined;
  const given = { ...request, ...request.chat_template_kwargs };
  const read = [...sources.keys()].flatMap((copy) => [...graphOf(model.compiled(copy).jinja.body).inputs]);
  const meant = nearName(
    name.toLowerCase(),
    read.filter((each) => !Object.hasOwn(given, each)),
  );
  return meant && `the template never reads the variable ${quote(name)}; did you mean ${quote(meant)}?`;
}

const SWITCH_WORDS = [
  ["on", "off"],
  ["yes", "no"],
  ["true", "false"],
] as const;

/** The template tells true from false, but not this word from its opposite. */
export function textForSwitch(
  name: string,
  value: Json | undefined,
  request: ChatRequest,
  renderer: Renderer,
): string | undefined {
  if (typeof value !== "string") return undefined;
  const word = value.toLowerCase();
  const [on, off] = SWITCH_WORDS.find((pair) => pair.some((each) => each === word)) ?? [];
  if (!on || !off) return undefined;
  const textWith = (other: Json): string | undefined => renderer.text(withVariables(request, { [name]: other }));
  const usual = textWith(value);
  if (usual === undefined || usual !== textWith(on) || usual !== textWith(off) || textWith(true) === textWith(false))
    return undefined;
  return `the variable ${name} is a switch, but ${quote(value)} is read as text; write ${word === on}, without quotes`;
}
