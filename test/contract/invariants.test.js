import { expect, it } from "vitest";
import { checkInvariants } from "../../src/checks/expect/invariants.ts";
import { bareModel } from "../support/bare-model.js";
import { asking, idOf, SOUND, subjectOf, user } from "./models.js";

const END = "<|im_start|>assistant\n";

async function breaches(demands, model) {
  const cases = [{ name: "mine", kind: "user", request: asking(user("aaaa None")), ...demands }];
  return (await checkInvariants({ model: model ?? (await subjectOf(SOUND)).model, cases, variables: {} })).findings;
}

it("passes a case whose invariants hold", async () => {
  const invariants = {
    endsWith: END,
    contains: [{ text: "aa", times: 2 }, { text: "None" }, { text: "b", times: 0 }],
    excludes: ["system"],
  };
  expect(await breaches({ invariants })).toEqual([]);
});

it.each([
  ["ends-with", { endsWith: "<think>" }, 37],
  ["contains", { contains: [{ text: "<|im_start|>", times: 1 }] }, 37],
  ["excludes", { excludes: ["None"] }, 3],
  ["ids-end-with", { idsEndWith: [idOf("<|im_end|>")] }, 37],
])("reports %s on the line that prints it", async (rule, invariants, line) => {
  expect(await breaches({ invariants })).toMatchObject([{ check: "expect", rule, where: "mine", place: { line } }]);
});

it("compares ids at the very end, and fails where there are none", async () => {
  const request = { messages: [user("Hi")] };
  // The byte-level alphabet of the tiny tokenizer is in byte order.
  const invariants = { idsEndWith: [idOf("<|im_end|>"), 10] };
  expect(await breaches({ request, invariants })).toEqual([]);
  expect(await breaches({ request, invariants }, bareModel(SOUND))).toMatchObject([{ rule: "expectation-unchecked" }]);
});

it("wants a refusal exactly where the case says so", async () => {
  const request = asking(user([{ type: "image" }]));
  expect(await breaches({ request })).toMatchObject([{ rule: "case-refused", place: { line: 8 } }]);
  expect(await breaches({ request, expectsRefusal: true })).toEqual([]);
  expect(await breaches({ expectsRefusal: true })).toMatchObject([{ rule: "refusal-expected" }]);
});
