// A server builds the template's request out of pieces of the body, so that each character can be traced back to it.
import { SERVER_PATH } from "../conversation/paths.ts";
import { Float, orderedKeys, orderedObject, type Json, type JsonObject, type JsonPath } from "../jinja/json.ts";
import type { Locate, Origin } from "../jinja/trace.ts";
import { Given } from "./body.ts";

/** A `Given` is the user's, and anything written out is the server's own. What is missing is left out. */
export type Draft = Json | Given | Joined | readonly Draft[] | DraftObject;

export interface DraftObject {
  readonly [key: string]: Draft | undefined;
}

/** A `Given` here holds a string. */
export type DraftText = string | Given | Joined;

type Stretches = ReturnType<Locate>;

const OF_SERVER: Origin = { kind: "input", path: SERVER_PATH };

/** One string made of several. */
export class Joined {
  readonly pieces: readonly (string | Given)[];
  readonly value: string;

  constructor(texts: readonly DraftText[], separator = "") {
    const spaced = texts.flatMap((text, index) => (index === 0 ? [text] : [separator, text]));
    this.pieces = spaced.flatMap((text) => (text instanceof Joined ? text.pieces : [text])).filter(textIn);
    this.value = this.pieces.map(textIn).join("");
  }
}

export function textIn(text: DraftText): string {
  if (typeof text === "string") return text;
  return typeof text.value === "string" ? text.value : "";
}

function isContainer(draft: Draft | undefined): draft is readonly Draft[] | DraftObject {
  if (typeof draft !== "object" || draft === null) return false;
  return !(draft instanceof Given || draft instanceof Joined || draft instanceof Float);
}

/** The plain value. */
export function settle(draft: DraftObject): JsonObject;
export function settle(draft: Draft | undefined): Json | undefined;
export function settle(draft: Draft | undefined): Json | undefined {
  if (draft instanceof Given || draft instanceof Joined) return draft.value;
  if (!isContainer(draft)) return draft;
  if (Array.isArray(draft)) return draft.map((item: Draft) => settle(item) ?? null);
  const entries = orderedKeys(draft as JsonObject).map((key) => [key, settle((draft as DraftObject)[key])] as const);
  return orderedObject(entries.filter((entry): entry is [string, Json] => entry[1] !== undefined));
}

/** Who wrote each stretch of a text. */
export function stretchesOf(text: DraftText): Stretches {
  let end = 0;
  return new Joined([text]).pieces.map((piece) => {
    const start = end;
    end += textIn(piece).length;
    return { start, origin: piece instanceof Given ? { kind: "input", path: piece.path } : OF_SERVER };
  });
}

/** Leads from a path in the request to the body. A variable that the request does not hold keeps its own name. */
export function locator(request: DraftObject): Locate {
  return (path, key) => {
    if (!Object.hasOwn(request, path[0] ?? "")) return [];
    let draft: Draft | undefined = request;
    let depth = 0;
    while (depth < path.length && isContainer(draft)) draft = (draft as DraftObject)[path[depth++] ?? ""];
    if (draft instanceof Joined && !key) return stretchesOf(draft);
    return [{ start: 0, origin: originWithin(draft, path, depth, key) }];
  };
}

function originWithin(draft: Draft | undefined, path: JsonPath, depth: number, key: boolean): Origin {
  if (!(draft instanceof Given)) return path.length === 1 ? { kind: "input", path } : OF_SERVER;
  const source = [...draft.path, ...path.slice(depth)];
  if (!key) return { kind: "input", path: source };
  return source.at(-1) === path.at(-1) ? { kind: "input", path: source, key } : OF_SERVER;
}
