import { fieldName } from "../../src/conversation/paths.ts";
import { evaluateConstant, originsOf, textOf, toJson } from "../../src/jinja/inspect.ts";
import { Template } from "../../src/jinja/template.ts";
import { describe, expect, it } from "vitest";

const variables = { m: [{ role: "user", content: " Hi 😀 there ", args: { n: 1 } }] };

/** Each span as its text and who wrote it. */
function writers(source) {
  const { text, spans } = new Template(source).trace(variables, { now: new Date(2026, 2, 5) });
  return spans.map(({ start, end, origin }) => {
    const who = origin.kind === "input" ? fieldName(origin.path) : source.slice(origin.range.start, origin.range.end);
    return `${text.slice(start, end)} ← ${origin.kind === "clock" ? "clock " : ""}${origin.key ? "key of " : ""}${who}`;
  });
}

describe("origins", () => {
  it.each([
    ["a{{ '<' + m[0].role }}", ["a ← a", "< ← '<'", "user ← m[0].role"]],
    ["{{ (m[0].content|trim)[3:] }}", ["😀 there ← m[0].content"]],
    ["{{ m[0].role|replace('s', '$')|upper }}", ["U ← m[0].role", "$ ← '$'", "ER ← m[0].role"]],
    ["{{ m[0].content.split()[-1] }}", ["there ← m[0].content"]],
    ["{% set ns = namespace(t='[') %}{% set ns.t = ns.t ~ m[0].role %}{{ ns.t }}", ["[ ← '['", "user ← m[0].role"]],
    ["{{ '%s:' % m[0].role }}", ["user ← m[0].role", ": ← '%s:'"]],
    ["{{ strftime_now('%Y') }}", ["2026 ← clock strftime_now('%Y')"]],
    ["{{ 1 + 1 }}", ["2 ← 1 + 1"]],
    [
      "{{ m[0].args|tojson }}",
      [
        '{" ← m[0].args|tojson',
        "n ← key of m[0].args.n",
        '":  ← m[0].args|tojson',
        "1 ← m[0].args.n",
        "} ← m[0].args|tojson",
      ],
    ],
  ])("%s", (source, expected) => expect(writers(source)).toEqual(expected));

  it("places text that a macro printed inside the macro", () => {
    const source = "{% macro say(x) %}{{ x }}{% endmacro %}{{ say(m[0].role)|trim }}";
    const [{ site, origin }] = new Template(source).trace(variables).spans;
    expect([source.slice(site.start, site.end), origin.path]).toEqual(["{{ x }}", ["m", 0, "role"]]);
  });
});

it("reports the branches taken", () => {
  const source =
    "{% for i in xs if i %}{% if i == 1 %}a{% elif i == 2 %}b{% endif %}{% else %}{{ 'c' if xs else 'd' }}{% endfor %}";
  const template = new Template(source);
  const taken = (xs) => {
    const { branches } = template.trace({ xs });
    return template.branches
      .filter(({ id }) => branches.has(id))
      .map(({ kind, test }) => `${kind} ${source.slice(test.start, test.end)}`);
  };
  expect(taken([2, 3])).toEqual(["loop-body xs", "filter-kept i", "then i == 2", "else i == 2"]);
  expect(taken([0])).toEqual(["filter-dropped i", "loop-else xs", "then xs"]);
});

describe("inspection", () => {
  it("shows each value to intercept, operands first, and uses what it returns", () => {
    const seen = [];
    const intercept = (node, value) => {
      seen.push([toJson(value), originsOf(value).map(({ kind }) => kind)]);
      return node.type === "Compare" ? true : value;
    };
    expect(new Template("{% if role == 'admin' %}in{% endif %}").trace({ role: "user" }, { intercept }).text).toBe(
      "in",
    );
    expect(seen).toEqual([
      ["user", ["input"]],
      ["admin", ["template"]],
      [false, []],
    ]);
  });

  it("evaluates a constant, and nothing that is unknown, fails or costs too much", () => {
    const constant = (code, known) => evaluateConstant(new Template(`{{ ${code} }}`).body[0].value, known);
    expect(textOf(constant("'ba'[::-1] ~ x", new Map([["x", "c"]])))).toBe("abc");
    expect(["x", "1 / 0", "'a' * 10000000"].map((code) => constant(code))).toEqual([undefined, undefined, undefined]);
  });
});
