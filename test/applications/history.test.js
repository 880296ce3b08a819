import { HistoryError } from "../../src/guards/history/error.ts";
import { guardHistory } from "../../src/guards/history/guard.ts";
import { probeProfile } from "../../src/probe/profile/profile.ts";
import { beforeAll, describe, expect, it } from "vitest";
import { asking, assistant, call, result, SOUND, user } from "../contract/models.js";
import { bareModel } from "../support/bare-model.js";
import { corpusRows, corpusTemplateNames, corpusText } from "../support/corpus.js";
import { lacks } from "../support/references.js";

const ACCEPT = { system: "accept" };
const MERGE = { system: "merge", separator: " | " };
const system = (content, more) => ({ role: "system", content, ...more });
const calling = (...ids) => assistant("", { tool_calls: ids.map((id) => call(id)) });
const profileOf = async (template) =>
  (await probeProfile({ model: bareModel(template), cases: [], variables: {} })).profile;

let sound;
beforeAll(async () => {
  sound = await profileOf(SOUND);
});

function refusal(request, policy = ACCEPT, profile = sound) {
  try {
    return void guardHistory(request, profile, policy);
  } catch (error) {
    if (!(error instanceof HistoryError)) throw error;
    return { code: error.code, index: error.index, message: error.message };
  }
}

it("returns a sound conversation as it is", () => {
  const request = asking(
    system("A"),
    user("B"),
    calling("a", "b"),
    result("b"),
    result("a"),
    assistant("C"),
    system("D"),
    user("E"),
  );
  expect(guardHistory(request, sound, ACCEPT)).toBe(request);
});

it.each([
  ["unknown-role", 1, [user("A"), { role: "narrator", content: "B" }]],
  ["unknown-role", 0, [{ content: "B" }]],
  ["leading-result", 1, [system("A"), result("a")]],
  ["empty-result", 2, [user("A"), calling("a"), result("a", " ")]],
  ["empty-result", 2, [user("A"), calling("a"), result("a", [])]],
  ["result-without-call", 1, [user("A"), result("a")]],
  ["result-without-call", 2, [user("A"), calling("a"), result("b")]],
  ["result-without-call", 3, [user("A"), calling("a"), result("a"), result("a")]],
  ["result-without-call", 3, [user("A"), calling("a"), user("B"), result("a")]],
  ["unknown-form", 2, [user("A"), calling("a"), result("a", { rain: true })]],
  ["unknown-form", 2, [user("A"), calling("a"), result("a", 42)]],
  ["unknown-form", 0, [user({ type: "text", text: "A" })]],
  ["unknown-form", 0, [user([{ type: "file", file: { file_id: "a" } }])]],
  ["unknown-form", 1, [user("A"), assistant(null, { function_call: { name: "f", arguments: "{}" } })]],
  ["unknown-form", 1, [user("A"), assistant(null, { refusal: "No" })]],
  ["malformed-call", 1, [user("A"), assistant("", { tool_calls: [{ id: "a" }] })]],
])("refuses with %s at message %i", (code, index, messages) => {
  expect(refusal(asking(...messages))).toEqual({ code, index, message: expect.stringContaining(`messages[${index}]`) });
});

it.each([
  [{ parallel_calls: "dropped" }, 1, [user("A"), calling("a", "b")]],
  [{ late_system: "dropped" }, 1, [user("A"), system("B")]],
  [{ call_ids: "restricted" }, 3, [user("A"), calling("abcdefgh9"), result("abcdefgh9"), calling("call_1")]],
  [{ null_content: "rejected" }, 1, [user("A"), { ...calling("a"), content: null }]],
  [{ result_parts: "dropped" }, 2, [user("A"), calling("a"), result("a", [{ type: "text", text: "B" }])]],
  [{ image: "dropped" }, 0, [user([{ type: "image_url", image_url: { url: "data:," } }])]],
])("refuses what a model with %j would lose", (facts, index, messages) => {
  expect(refusal(asking(...messages), ACCEPT, { ...sound, ...facts })).toMatchObject({ code: "not-carried", index });
});

describe("the policy", () => {
  const request = asking(
    system("A"),
    user("B"),
    { role: "developer", content: [{ type: "text", text: "C" }] },
    assistant("D"),
  );

  it("merges into a copy, with the separator given", () => {
    const before = structuredClone(request);
    expect(guardHistory(request, sound, MERGE)).toEqual(asking(system("A | C"), user("B"), assistant("D")));
    expect(request).toEqual(before);
  });

  it("names the original index after a merge", () => {
    const late = asking(system("A"), system("B"), user("C"), calling("a", "b"));
    expect(refusal(late, MERGE, { ...sound, parallel_calls: "rejected" })).toMatchObject({ index: 3 });
  });

  it("refuses a merge that would lose something", () => {
    expect(refusal(asking(system("A"), system("B", { name: "Ops" })), MERGE)).toMatchObject({
      code: "unmergeable-system",
      index: 1,
    });
  });

  it("rejects later instructions", () => {
    expect(refusal(request, { system: "reject" })).toMatchObject({ code: "misplaced-system", index: 2 });
  });

  it("must be stated in full, as must the profile", () => {
    expect(() => guardHistory(request, sound)).toThrow("a history policy is");
    expect(() => guardHistory(request, sound, { system: "merge" })).toThrow("a history policy is");
    expect(() => guardHistory(request, {}, ACCEPT)).toThrow("the profile has no");
    expect(() => guardHistory(request, undefined, ACCEPT)).toThrow("the profile has no");
  });
});

it.skipIf(lacks("corpus"))("lets no corpus request through whose text transformers loses", async () => {
  const requests = new Map(corpusRows("requests.jsonl").map((request) => [request.id, request]));
  const profiles = new Map();
  for (const name of corpusTemplateNames()) profiles.set(name, await profileOf(corpusText("templates", name)));
  const passed = corpusRows("renders.jsonl.gz").filter(
    (row) => !refusal(requests.get(row.request), ACCEPT, profiles.get(row.template)),
  );
  const lossy = passed.filter(({ request, text }) =>
    requests
      .get(request)
      .messages.some(
        ({ content }) =>
          typeof content === "string" && /^[\w .,?!]+$/.test(content) && text?.includes(content.trim()) === false,
      ),
  );
  expect(lossy.map(({ template, request }) => `${template} ${request}`)).toEqual([]);
  expect(passed.length).toBeGreaterThan(2000);
  // The rest fail loudly, on something that no fact of the profile describes.
  expect(passed.filter(({ error }) => error).length / passed.length).toBeLessThan(0.01);
});

it("refuses instructions that a template prints only before a last user message", async () => {
  const hiding =
    "{% if messages[-1].role == 'tool' %}{% set messages = messages | rejectattr('role', 'eq', 'system') | list %}{% endif %}";
  const { system_in_tool_loop: fact, ...older } = await profileOf(hiding + SOUND);
  const request = asking(system("Be brief"), user("Weather?"), calling("a"), result("a"));
  expect(refusal(request, ACCEPT, { ...older, system_in_tool_loop: fact })).toMatchObject({
    code: "not-carried",
    index: 0,
  });
  expect(refusal(request, ACCEPT, older)).toBeUndefined();
});
