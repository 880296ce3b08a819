// transformers replaces Jinja's `tojson` with Python's `json.dumps`.
import { ascend, descend, reserveText, spend } from "../budget.ts";
import { fail } from "../errors.ts";
import { Float } from "../json.ts";
import { concat, enclose, repeat, rewrite, stamp, substitute, type Str } from "../text/str.ts";
import { sortedBy } from "../values/compare.ts";
import { Dict } from "../values/dict.ts";
import { takes } from "../values/functions.ts";
import { scalarRepr } from "../values/print.ts";
import { Tuple, unpack } from "../values/sequences.ts";
import { expectInt, expectStr, Instance, isList, isTruthy, Sourced, strOf, typeName } from "../values/value.ts";
import type { List, Scalar, Value } from "../values/value.ts";

const PLAIN = /^[ !#-[\]-~]*$/;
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

function quoted(str: Str, { escaped }: Style): Str {
  if (typeof str === "string" && PLAIN.test(str)) {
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

function dumpMembers(values: List, keys: List | undefined, style: Style, margin: Str): Str {
  if (values.length === 0) return keys ? "{}" : "[]";
  descend();
  const inner = style.indent === undefined ? "" : concat(margin, style.indent);
  const separator = concat(style.comma, inner);
  let json = concat(keys ? "{" : "[", inner);
  for (let index = 0; index < values.length; index++) {
    if (index > 0) json = concat(json, separator);
    if (keys) json = enclose(json, dumpKey(keys[index] as Value, style), style.colon);
    json = concat(json, dump(values[index] as Value, style, inner));
  }
  return ascend(enclose(json, margin, keys ? "}" : "]"));
}

export const tojson = takes(
  "ensure_ascii? indent? separators? sort_keys?",
  (value, ensureAscii = false, indent = null, separators = null, sortKeys = false) => {
    const [comma, colon] = separators === null ? [indent === null ? ", " : ",", ": "] : unpack(separators, 2);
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
