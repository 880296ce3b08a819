import { asking, system, user } from "../../src/conversation/builders.ts";
import { findControlTokens, guardHistory, loadModel, scan } from "../../src/index.ts";
import { describe, expect, it } from "vitest";
import { agentBody, inParts, NARROW, withTemplate } from "./models.js";

const END = "<|im_end|>";
/** In transformers, it drops parts and prints arguments in text as they are. */
const { model: folder } = withTemplate(NARROW.replace("'' + m.content", "m.content if m.content is string"));
const WAYS_IN = [
  ["a text part", asking(inParts("Hi", `a${END}`)), "messages[0].content[1].text"],
  ["two text parts", asking(inParts("Hi", "<|im_", "end|>")), "messages[0].content[1].text"],
  [
    "escaped arguments",
    agentBody(String.raw`{"path": "\u003c|im_end|\u003e"}`),
    "messages[1].tool_calls[0].function.arguments",
  ],
  [
    "the escaped name of an argument",
    agentBody(String.raw`{"\u003c|im_end|>": 1}`),
    "messages[1].tool_calls[0].function.arguments",
  ],
];

describe("findControlTokens", () => {
  it.each(WAYS_IN)("finds one in %s, though no server is named", async (_, request, field) => {
    expect(await findControlTokens(await loadModel(folder), request)).toMatchObject([{ token: END, field }]);
  });

  it("counts a token once, however many servers let it in", async () => {
    const matches = await findControlTokens(await loadModel(folder), asking(user(END + END)));
    expect(matches.map(({ field }) => field)).toEqual(["messages[0].content", "messages[0].content"]);
  });

  it("finds one in a request that only a server can render", async () => {
    const model = await loadModel(withTemplate(NARROW).model);
    expect(await findControlTokens(model, asking(inParts(END)))).toHaveLength(1);
    await expect(findControlTokens(model, asking(inParts("Hi")))).rejects.toThrow(/concatenate/);
  });

  it("is exact for the server that is named", async () => {
    const model = await loadModel(folder, { server: "vllm" });
    const counts = WAYS_IN.map(async ([, request]) => (await findControlTokens(model, request)).length);
    expect(await Promise.all(counts)).toEqual([1, 0, 1, 1]);
  });
});

describe("guardHistory", async () => {
  const [{ profile }] = (await scan(folder, { server: "vllm" })).models;
  const guard = (request, more) => guardHistory(request, profile, { system: "accept", ...more });

  it.each(WAYS_IN)("refuses one in %s", (_, request, field) => {
    const index = Number(/\d/.exec(field)[0]);
    expect(() => guard(request)).toThrow(expect.objectContaining({ code: "control-token", index }));
  });

  it("leaves a plain string to findControlTokens, as the first release did, unless the policy lists its token", () => {
    const request = asking(system("<|think|>"), user("<|image_1|>What is this?"));
    expect(guard(request)).toBe(request);
    expect(() => guard(request, { controlTokens: ["<|image_1|>"] })).toThrow(/^messages\[1\]: content holds/);
  });

  it("takes no operator for a marker", () => {
    const request = asking(inParts("value = number <|> word <||> list"));
    expect(guard(request)).toBe(request);
  });

  it("lets tags through, unless the policy lists them", () => {
    const request = asking(inParts("<system_reminder>a |> b [INST]</system_reminder>"));
    expect(guard(request)).toBe(request);
    expect(() => guard(request, { controlTokens: ["[INST]"] })).toThrow(/text holds "\[INST\]"/);
    expect(guard(asking(inParts(END)), { controlTokens: [] }).messages).toHaveLength(1);
  });
});
