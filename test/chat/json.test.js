import fc from "fast-check";
import { expect, it } from "vitest";
import { parseJson, stringifyJson } from "../../src/chat/json.ts";

it("keeps floats, big integers and the order of keys", () => {
  const text = '{"z":1.0,"10":[12345678901234567890,-0.0,0.5],"2":"é","__proto__":null}';
  expect(stringifyJson(parseJson(text))).toBe(text);
  expect(stringifyJson({ ...parseJson(`\uFEFF${text}`) })).toBe(text);
});

it.each([
  ["", "empty or truncated"],
  ['{"a": [1', "empty or truncated"],
  ['{\n"a": 1,,}', "line 2, column 8"],
  ["[".repeat(100_000), "limit of 200 levels"],
  ["9".repeat(5000), "limit of 4300 digits"],
])("names what is wrong with bad JSON %#", (text, problem) => {
  expect(() => parseJson(text)).toThrow(problem);
});

it("accepts exactly the texts that JSON.parse does, with the same values", () => {
  const pieces = '{ } [ ] , : " "a" "1" \\ \\n \\u00e9 \\x u 0 1 - . e + true nul null // \' \n \t \u00a0'.split(" ");
  const texts = fc.oneof(
    fc.json(),
    fc.array(fc.constantFrom(...pieces, " "), { maxLength: 7 }).map((parts) => parts.join("")),
  );
  const outcome = (parse, text) => {
    try {
      return JSON.stringify(parse(text), (_key, value) => (typeof value === "bigint" ? Number(value) : value));
    } catch (error) {
      return error instanceof SyntaxError || error.name === "ChatgateError" ? "refused" : error;
    }
  };
  fc.assert(
    fc.property(texts, (text) => outcome(parseJson, text) === outcome(JSON.parse, text)),
    { numRuns: 5000, seed: 1 },
  );
});
