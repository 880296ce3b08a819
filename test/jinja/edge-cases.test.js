import { readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, it } from "vitest";
import { lacks } from "../support/references.js";
import { compareWithReference } from "./support/compare.js";

const request = {
  messages: [{ role: "user", content: "Hi" }],
  chat_template_kwargs: { n: 2, s: "s", d: { z: 1, y: [2] }, xs: [{ r: "u" }, { r: "a" }] },
};

it.skipIf(lacks("baselinePython"))("each line of edge-cases.txt renders, or fails, as in transformers", () => {
  const sources = readFileSync(join(import.meta.dirname, "edge-cases.txt"), "utf8")
    .trimEnd()
    .split("\n");
  const { differences, refused } = compareWithReference(sources.map((source) => ({ source, request })));
  expect([...differences, ...refused]).toEqual([]);
});
