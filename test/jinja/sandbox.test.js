import { expect, it } from "vitest";
import { Template } from "../../src/jinja/template.ts";
import { outcome } from "./support/compare.js";

const JAVASCRIPT_NAMES = [Object, Array, Function, String, Map, Number].flatMap(({ prototype }) =>
  Object.getOwnPropertyNames(prototype),
);
const OUR_FIELDS = ["typeName", "value", "text", "origin", "str", "attributes", "dict", "position", "prototype"];
/** Those that Python's values have as well. */
const PYTHON_NAMES = new Set("name arguments caller length keys values get join split replace find".split(" "));
const NAMES = [...JAVASCRIPT_NAMES, ...OUR_FIELDS].filter((name) => !PYTHON_NAMES.has(name));

const OWNERS =
  "'a';input.s;input.n;input;[1];(1,);1.5;none;true;range(2);range;'a'.upper;('a'|safe);([1]|select);input.items();namespace();cycler(1);joiner();m;loop";

it.each(OWNERS.split(";"))("finds nothing of JavaScript on %s", (owner) => {
  const lookups = NAMES.flatMap((name) => [
    `x.${name}`,
    `x['${name}']`,
    `(x|attr('${name}'))`,
    `([x]|map(attribute='${name}')|first)`,
  ]);
  const found = lookups.map((lookup) => `{% if ${lookup} is defined %}${lookup} {% endif %}`).join("");
  const template = new Template(
    `{% macro m() %}{% endmacro %}{% for i in [1] %}{% set x = ${owner} %}${found}{% endfor %}`,
  );
  const variables = { input: { s: "a", n: 1 } };
  expect([template.render(variables), template.trace(variables).text]).toEqual(["", ""]);
});

it("finds no variable, filter or test by a JavaScript name", () => {
  for (const name of [...Object.getOwnPropertyNames(Object.prototype), "globalThis", "process", "require"]) {
    expect(new Template(`{{ ${name} is defined }} {{ '${name}' is filter }} {{ '${name}' is test }}`).render({})).toBe(
      "False False False",
    );
    expect(outcome(() => new Template(`{{ 1|${name} }}`)).error).toBe("syntax");
  }
});

it("treats __proto__ as a key like any other", () => {
  const source =
    "{% set ns = namespace() %}{% set ns.__proto__ = {'polluted': 1} %}{{ ns }} {{ dict(input, constructor=2)|tojson }}";
  const text = new Template(source).render({ input: JSON.parse('{"__proto__": {"polluted": 1}}') });
  expect(text).toBe(`<Namespace {'__proto__': {'polluted': 1}}> {"__proto__": {"polluted": 1}, "constructor": 2}`);
  expect({}.polluted).toBeUndefined();
});

it("leaves a function in the variables out of reach", () => {
  const variables = { run: () => "ran", input: { run: () => "ran" } };
  expect(new Template("{{ run is callable }} {{ input }}").render(variables)).toBe("False {}");
});

it.each(["[1].append(2)", "{}.update(a=1)", "''.__class__.__mro__", "'{0.__class__.__name__}'.format(1)"])(
  "refuses %s as unsafe",
  (expression) => expect(outcome(() => new Template(`{{ ${expression} }}`).render({})).error).toBe("sandbox"),
);
