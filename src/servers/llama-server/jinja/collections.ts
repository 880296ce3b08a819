import { ascend, descend, reserveItems, spend } from "../../../jinja/budget.ts";
import { concat, enclose, join, repeat, scan, stamp, type Str } from "../../../jinja/text/str.ts";
import { Dict } from "../../../jinja/values/dict.ts";
import type { Native } from "../../../jinja/values/functions.ts";
import { Tuple } from "../../../jinja/values/sequences.ts";
import { bare, isList, isTruthy, NO_KEYWORDS, Sourced, textOf, Undefined } from "../../../jinja/values/value.ts";
import type { List, Value } from "../../../jinja/values/value.ts";
import { loosely, positional } from "./arguments.ts";
import { order, testNamed } from "./tests.ts";
import { noteUse } from "./uses.ts";
import { asDict, asInt, asList, asString, cannot, described, isNumber, kindOf } from "./values.ts";
import { numeral, quoted, textFor, UNDEFINED } from "./values.ts";

interface Layout {
  readonly ascii: boolean;
  readonly indent: Str;
  readonly comma: Str;
  readonly colon: Str;
}

/** Whatever JSON has no spelling for is `null`. */
function json(value: Value, layout: Layout, margin: Str): Str {
  spend(2);
  const kind = kindOf(value);
  if (kind === "string") return quoted(asString(value), layout.ascii);
  if (isNumber(kind)) return numeral(value, "g");
  if (kind !== "list" && kind !== "dict") {
    const word = kind === "bool" ? String(isTruthy(value)) : "null";
    return value instanceof Sourced ? stamp(word, value.origin) : word;
  }
  descend();
  const inner = concat(margin, layout.indent);
  const member = ([key, item]: [Value, Value]): Str =>
    enclose(quoted(textFor(key), layout.ascii), layout.colon, json(item, layout, inner));
  const members =
    kind === "list" ? asList(value).map((item) => json(item, layout, inner)) : asDict(value).entries().map(member);
  const body = members.length === 0 ? "" : enclose(inner, join(members, concat(layout.comma, inner)), margin);
  return ascend(kind === "list" ? enclose("[", body, "]") : enclose("{", body, "}"));
}

export const toJson = loosely("ensure_ascii indent separators sort_keys", (self, ascii, indent, separators, sorted) => {
  noteUse(self, "whole");
  if (isTruthy(sorted)) cannot('sort keys in "tojson"');
  const width = kindOf(indent) === "int" ? asInt(indent) : -1;
  const [comma = width < 0 ? ", " : ",", colon = ": "] = kindOf(separators) === "list" ? asList(separators) : [];
  const layout = { ascii: isTruthy(ascii), indent: repeat(" ", width), comma: textFor(comma), colon: textFor(colon) };
  return json(self, layout, width < 0 ? "" : "\n");
});

const toText: Native = (self) => {
  noteUse(self, "whole");
  return textFor(self);
};

export function or(value: Value | undefined, fallback: Value): Value {
  return value === undefined ? fallback : value;
}

/** An attribute is one key or index: a dot in it is not a path. */
function attributeOf(item: Value, attribute: Value, fallback: Value = UNDEFINED): Value {
  if (kindOf(attribute) === "int")
    return kindOf(item) === "list" ? or(asList(item).at(asInt(attribute)), fallback) : fallback;
  return kindOf(item) === "dict" ? or(asDict(item).get(asString(attribute)), fallback) : fallback;
}

/** `select` and `selectattr` are one function, which tells what is meant by the number of arguments. */
function selecting(wanted: boolean): Native {
  return positional(1, 3, (self, first, ...rest) => {
    const name = asString(first);
    const test = rest.length === 0 ? undefined : testNamed(scan(textFor(rest.at(-2) ?? name)));
    const passes = (item: Value): Value => {
      const subject = rest.length === 1 ? item : or(asDict(item).get(name), UNDEFINED);
      return test ? test(subject, rest.slice(-1), NO_KEYWORDS) : subject;
    };
    return copyOf(self).filter((item) => isTruthy(passes(item)) === wanted);
  });
}

function copyOf(list: Value): Value[] {
  const items = asList(list);
  reserveItems(items.length);
  return [...items];
}

/** Capitals always come first. */
function sorted<Item>(items: Item[], keyOf: (item: Item) => Value, reverse: Value): Item[] {
  spend(items.length * Math.log2(items.length + 1));
  const sign = isTruthy(reverse) ? -1 : 1;
  return items.sort((a, b) => sign * order(keyOf(a), keyOf(b)) || 0);
}

function changeable(list: Value): Value[] {
  return isList(list) ? (list as Value[]) : cannot("change a tuple");
}

export const like = (model: Value, items: List): Value => (model instanceof Tuple ? new Tuple(items) : items);

export const LIST_FUNCTIONS: Record<string, Native> = {
  list: copyOf,
  first: (self) => or(asList(self)[0], UNDEFINED),
  last: (self) => or(asList(self).at(-1), UNDEFINED),
  length: (self) => asList(self).length,
  select: selecting(true),
  selectattr: selecting(true),
  reject: selecting(false),
  rejectattr: selecting(false),
  join: loosely("d attribute", (self, separator, attribute) => {
    const items = copyOf(self).map((item) => (attribute instanceof Undefined ? item : attributeOf(item, attribute)));
    const odd = items.find((item) => kindOf(item) !== "string" && !isNumber(kindOf(item)));
    return odd === undefined ? join(items.map(textFor), textFor(separator)) : cannot(`join ${described(odd)}`);
  }),
  string: toText,
  map(self, args, keywords) {
    const attribute = args.length === 0 ? keywords.get("attribute") : undefined;
    if (attribute === undefined) return cannot('apply a filter with "map"');
    const fallback = keywords.get("default");
    return like(
      self,
      copyOf(self).map((item) => attributeOf(item, attribute, fallback)),
    );
  },
  append: positional(1, 1, (self, item) => {
    reserveItems(1);
    changeable(self).push(item);
    return self;
  }),
  pop: positional(0, 1, (self, index = -1) => {
    const items = changeable(self);
    if (items.at(asInt(index)) === undefined) cannot("pop past the end of a list");
    spend(items.length);
    return or(items.splice(asInt(index), 1)[0], null);
  }),
  sort: loosely("reverse case_sensitive attribute", (self, reverse, _cased, attribute) => {
    const keyOf = (item: Value): Value => (attribute instanceof Undefined ? item : attributeOf(item, attribute));
    return like(self, sorted(copyOf(self), keyOf, reverse));
  }),
  reverse: (self) => like(self, copyOf(self).reverse()),
  unique: () => cannot('apply "unique"'),
};

export function pairsOf(dict: Value): List {
  return asDict(dict)
    .entries()
    .map((pair) => new Tuple(pair));
}

export const DICT_FUNCTIONS: Record<string, Native> = {
  get: positional(1, 2, (self, key, fallback = null) => or(asDict(self).get(asString(key)), fallback)),
  keys: (self) => copyOf(asDict(self).keys),
  values: (self) => copyOf(asDict(self).values),
  items: pairsOf,
  string: toText,
  length: (self) => asDict(self).keys.length,
  // It gives a dict, not a list of pairs.
  dictsort: loosely("case_sensitive by reverse", (self, _cased, by, reverse) =>
    Dict.from(sorted(asDict(self).entries(), ([key, value]) => (textOf(bare(by)) === "value" ? value : key), reverse)),
  ),
  join: () => cannot('call "join" on a dict'),
};
