// What the text of a region becomes. Each reader gives `undefined` for text that it cannot read.
import { readJson } from "../../../chat/json.ts";
import { isJsonObject } from "../../../jinja/json.ts";
import { anyOf } from "./regions.ts";
import { PLACEHOLDER, type ContentArguments, type ContentName, type Region } from "./schema.ts";

type Reader = (text: string, options: ContentArguments) => unknown;

const stripped = (text: string, { strip = true }: ContentArguments): string => (strip ? text.trim() : text);
const number: Reader = (text) => (Number.isFinite(Number.parseFloat(text)) ? Number(text) : undefined);

function members(entries: readonly (readonly [string, string])[], { value_parser: inner }: ContentArguments): unknown {
  const read = (text: string): unknown => (inner ? READERS[inner.name](text, inner.args ?? {}) : text);
  return Object.fromEntries(entries.map(([key, text]) => [key, read(text)]));
}

/** Rewrites raw strings and bare keys as JSON has them. */
function asJson(text: string, { string_delims: delimiters = [], unquoted_keys: bareKeys }: ContentArguments): string {
  const strings = delimiters.map(([open, close]) => `${anyOf([open]).source}(.*?)${anyOf([close]).source}`);
  const pieces = [...strings, ...(bareKeys ? [String.raw`(?<=[{,])(\w+)(?=:)`] : [])];
  if (pieces.length === 0) return text;
  return text.replaceAll(new RegExp(pieces.join("|"), "gs"), (_, ...groups: unknown[]) =>
    JSON.stringify(groups.find((group) => group !== undefined)),
  );
}

const READERS: Record<ContentName, Reader> = {
  text: stripped,
  int: number,
  float: number,
  bool: (text) => /^\s*(?:true|1)\s*$/i.test(text),
  json: (text, options) =>
    readJson(asJson(text, options)) ?? (options.allow_non_json ? stripped(text, options) : undefined),
  "xml-inline": (text, options) =>
    options.tag_pattern &&
    members(
      [...text.matchAll(options.tag_pattern)].map(({ groups }) => [groups?.["key"] ?? "", groups?.["value"] ?? ""]),
      options,
    ),
  "kv-lines"(text, options) {
    const { line_sep: lineEnd = "\n", kv_sep: separator = ":" } = options;
    const lines = text.split(lineEnd).filter((line) => line.includes(separator));
    const entries = lines.map((line) => {
      const [key = "", ...value] = line.split(separator);
      return [stripped(key, options), stripped(value.join(separator), options)] as const;
    });
    return members(entries, options);
  },
};

/** `shape`, with each `{name}` or `{name.key}` in it replaced from `scope`. */
function filled(shape: unknown, scope: object): unknown {
  if (Array.isArray(shape)) return shape.map((item) => filled(item, scope));
  if (isJsonObject(shape)) {
    return Object.fromEntries(Object.entries(shape).map(([key, item]) => [key, filled(item, scope)]));
  }
  const path = typeof shape === "string" ? PLACEHOLDER.exec(shape)?.[1] : undefined;
  if (path === undefined) return shape;
  return path.split(".").reduce<unknown>((value, key) => (isJsonObject(value) ? value[key] : undefined), scope);
}

export function valueOf(region: Region, text: string, groups: object): unknown {
  const content = READERS[region.content](text, region.content_args ?? {});
  if (region.transform == null) return content;
  if (!region.transform_each) return filled(region.transform, { ...groups, content });
  const items = Array.isArray(content) ? content.filter(isJsonObject) : [];
  return items.map((item) => filled(region.transform, { ...groups, ...item }));
}
