import { expect, it } from "vitest";
import { attempt } from "../../src/chat/attempt.ts";
import { Template } from "../../src/jinja/template.ts";

const failure = (source) => attempt(() => new Template(source).render({ d: {} })).refusal;

it.each([
  ["a\r\n😀 {{ 1 + }}", "syntax", 2, 10],
  ["\n{% if true %}", "syntax", 2, 4],
  ["{{ 1|nosuch }}", "syntax", 1, 6],
  ["{% macro m() %}\n  {{ d.a.b }}{% endmacro %}\n{{ m() }}", "undefined", 2, 6],
  ["{{ 'a' }}\n{{ 'a' ~ ('b' + 1) }}", "type", 2, 11],
  ["\n\n{% for i in 5 %}{% endfor %}", "type", 3, 13],
  ["{% if true %}\n{{ raise_exception('no') }}{% endif %}", "raised", 2, 4],
])("places the failure of %j", (source, kind, line, column) => {
  expect(failure(source)).toMatchObject({ name: "TemplateError", kind, line, column });
});

it("frames a failure in a 5,000-character line briefly", () => {
  const [code, underline] = failure(`${"x".repeat(2500)}{{ d.a.b }}${"y".repeat(2500)}`).frame.split("\n");
  expect(code.length).toBeLessThan(120);
  expect(code.slice(underline.indexOf("^"), underline.length)).toBe("d.a.b");
});

it.each([
  ["{% include 'a' %}", "include"],
  ["{% import 'a' as a %}", "import"],
  ["{% from 'a' import b %}", "from"],
  ["{% extends 'a' %}", "extends"],
  ["{% autoescape true %}{% endautoescape %}", "autoescape"],
  ["{% block a %}{% endblock %}{{ self.a() }}", "self"],
  ["{{ lipsum() }}", "lipsum"],
  ...["urlize", "striptags", "xmlattr", "random"].map((name) => [`{{ 'a'|${name} }}`, name]),
  ["{{ 'a'.encode('utf-16') }}", "utf-16"],
  ["{{ 'a'.encode() * 2 }}", "bytes"],
  ["{{ ('%s'|safe) % 1 }}", "markup"],
  ["{{ [1]|select }}", "printing a generator"],
  ["{{ d.keys() - [] }}", "set difference"],
  ["{{ (-8) ** 0.5 }}", "complex number"],
  ["{% set best = 'inf'|float %}", "infinite"],
  ["{% set d.a %}{% endset %}", "changing a dict"],
])("refuses %s by name", (source, name) => {
  expect(failure(source)).toMatchObject({ kind: "unsupported", message: expect.stringContaining(name) });
});

it.each([
  ["{% for message in [1] %}{{ mesage.content }}{% endfor %}", "'mesage' is undefined; did you mean 'message'?"],
  [
    "{% set total = 1 %}{% macro m() %}{{ totla + 1 }}{% endmacro %}{{ m() }}",
    "'totla' is undefined; did you mean 'total'?",
  ],
  ["{{ raise_exeption('no') }}", "'raise_exeption' is undefined; did you mean 'raise_exception'?"],
  ["{{ message.content }}", "'message' is undefined; did you mean 'messages'?"],
  ["{% for item in [1] %}{% endfor %}{{ itme.a }}", "'itme' is undefined"],
  ["{{ other }}{{ othre.a }}", "'othre' is undefined"],
  ["{% if false %}{% set message = 1 %}{% endif %}{{ message.a }}", "'message' is undefined"],
  ["{% set a = 1 %}{{ b.c }}", "'b' is undefined"],
  [`{{ raise_exception("'mesages' is undefined") }}`, "'mesages' is undefined"],
])("guesses at an undefined name only from the names in scope: %s", (source, message) => {
  expect(() => new Template(source).render({ messages: [] })).toThrow(expect.objectContaining({ message }));
});

it.each([
  ["\n{% if a %}\n\ntext", 'the "if" block opened on line 2 is never closed'],
  [
    "{% for a in b %}\n\n{% if a %}\n{% endfor %}",
    'unexpected tag "endfor"; the "if" block opened on line 3 is not closed',
  ],
])("names the line that opened an unclosed block: %j", (source, message) => {
  expect(() => new Template(source)).toThrow(message);
});
