// transformers replaces Jinja's `tojson` with Python's `json.dumps`.
import { ascend, descend, reserveText, spend } from "../budget.ts";
import { fail } from "../errors.ts";
import { Float } from "../json.ts";
import { compact } from "../text/compact.ts";
import { concat, enclose, repeat, rewrite, stamp, substitute, type Str } from "../text/str.ts";
import { sortedBy } from "../values/compare.ts";
import { Dict } from "../values/dict.ts";
import { takes } from "../values/functions.ts";
import { scalarRepr } from "../values/print.ts";
import { Tuple, unpack } from "../values/sequences.ts";
import { expectInt, expectStr, Instance, isList, isTruthy, Sourced, strOf, typeName } from "../values/value.ts";
import type { List, Scalar, Value } from "../values/value.ts";

const PLAIN = /^[ !#-[\]-~]*$/;
/** Up to this length, looking at each character is faster than starting a pattern. */
const SHORT = 12;
const COLON = ": ";
const MUST_ESCAPE = /["\\\0-\x1f]/g;
const NOT_PLAIN_ASCII = /["\\]|[^ -~]/g;

function escapeUnit(unit: string): string {
  return unit < "\x7f" ? JSON.stringify(unit).slice(1, -1) : `\\u${unit.charCodeAt(0).toString(16).padStart(4, "0")}`;
}

function scalarJson(value: Scalar): string {
  const literal = value === null || typeof value === "boolean" || (value instanceof Float && !Number.isFinite(+value));
  return literal ? String(value instanceof Float ? value.value : value) : scalarRepr(value);
}

interface Style {
  readonly escaped: RegExp;
  readonly indent: Str | undefined;
  readonly comma: Str;
  readonly colon: Str;
  readonly sortKeys: boolean;
}

/** Whether it goes between quotes as it is. */
function isPlain(text: string): boolean {
  if (text.length > SHORT) return PLAIN.test(text);
  for (let index = 0; index < text.length; index++) {
    const code = text.charCodeAt(index);
    if (code < 0x20 || code > 0x7e || code === 0x22 || code === 0x5c) return false;
  }
  return true;
}

function quoted(str: Str, { escaped }: Style): Str {
  if (typeof str === "string" && isPlain(str)) {
    reserveText(str.length + 2);
    return `"${str}"`;
  }
  if (typeof str === "string" && escaped === MUST_ESCAPE && str.isWellFormed()) {
    // JavaScript escapes the same characters in the same way, and faster than we can.
    return rewrite(str, JSON.stringify);
  }
  return enclose('"', substitute(str, escaped, escapeUnit), '"');
}

function dump(value: Value, style: Style, margin: Str): Str {
  spend(2);
  const str = strOf(value);
  if (str !== undefined) return quoted(str, style);
  if (value instanceof Sourced) return stamp(scalarJson(value.value), value.origin);
  if (isList(value)) return dumpMembers(value, undefined, style, margin);
  if (value instanceof Tuple) return dumpMembers(value.items, undefined, style, margin);
  if (value instanceof Dict) {
    const dict = style.sortKeys ? Dict.from(sortedBy(value.entries(), ([key]) => key)) : value;
    return dumpMembers(dict.values, dict.keys, style, margin);
  }
  if (value instanceof Instance) fail("type", `Object of type ${typeName(value)} is not JSON serializable`);
  return scalarJson(value as Scalar);
}

function dumpKey(key: Value, style: Style): Str {
  if (typeof key === "string") return quoted(key, style);
  if (key instanceof Instance) fail("type", `keys must be str, int, float, bool or None, not ${typeName(key)}`);
  const json = dump(key, style, "");
  return strOf(key) === undefined ? enclose('"', json, '"') : json;
}

/** Schemas use the same few keys over and over. */
const LABELS = new Map<string, string>();
const MOST_LABELS = 500;

/** A key with its colon. */
function label(key: Value, style: Style): Str {
  if (typeof key !== "string" || key.length > 2 * SHORT || style.colon !== COLON)
    return concat(dumpKey(key, style), style.colon);
  let known = LABELS.get(key);
  if (known === undefined) {
    if (!isPlain(key)) return concat(dumpKey(key, style), COLON);
    if (LABELS.size === MOST_LABELS) LABELS.clear();
    LABELS.set(compact(key), (known = compact(`"${key}"${COLON}`)));
  }
  spend(known.length);
  return known;
}

function dumpMembers(values: List, keys: List | undefined, style: Style, margin: Str): Str {
  if (values.length === 0) return keys ? "{}" : "[]";
  descend();
  const inner = style.indent === undefined ? "" : concat(margin, style.indent);
  const separator = inner === "" ? style.comma : concat(style.comma, inner);
  let json: Str = keys ? "{" : "[";
  if (inner !== "") json = concat(json, inner);
  for (let index = 0; index < values.length; index++) {
    if (index > 0) json = concat(json, separator);
    if (keys) json = concat(json, label(keys[index] as Value, style));
    json = concat(json, dump(values[index] as Value, style, inner));
  }
  return ascend(concat(margin === "" ? json : concat(json, margin), keys ? "}" : "]"));
}

export const tojson = takes(
  "ensure_ascii? indent? separators? sort_keys?",
  (value, ensureAscii = false, indent = null, separators = null, sortKeys = false) => {
    const given = separators === null ? undefined : unpack(separators, 2);
    const comma = given ? given[0] : indent === null ? ", " : ",";
    const colon = given ? given[1] : COLON;
    const escaped = isTruthy(ensureAscii) ? NOT_PLAIN_ASCII : MUST_ESCAPE;
    // Python writes a lone string without looking at the layout.
    const laidOut = strOf(value) === undefined;
    const style: Style = {
      escaped,
      indent: indent === null || !laidOut ? undefined : (strOf(indent) ?? repeat(" ", expectInt(indent))),
      comma: laidOut ? expectStr(comma as Value) : "",
      colon: laidOut ? expectStr(colon as Value) : "",
      sortKeys: isTruthy(sortKeys),
    };
    return dump(value, style, indent === null ? "" : "\n");
  },
);
