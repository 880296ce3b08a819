import { ChatTemplate } from "../../src/chat/chat-template.ts";
import { observe } from "../../src/checks/security/audit.ts";
import { Flow } from "../../src/explore/flow/flow.ts";
import { isTruthy } from "../../src/jinja/inspect.ts";
import { expect, test } from "vitest";
import { generatedRequest, generatedTemplate, seeded } from "./generated.js";

const wordsIn = (text) => new Set(text.match(/\p{L}+/gu));
const seeds = (count) => Array.from({ length: count }, (_, index) => index + 1);

/** The prompt, and the ways that each expression went while it was rendered. */
function observed(template, request) {
  const outcomes = new Map();
  const intercept = (node, value) => void outcomes.set(node, new Set([...(outcomes.get(node) ?? []), isTruthy(value)]));
  return { prompt: template.trace(request, { intercept }).text, outcomes };
}

test("every word of a prompt is the request's, or in a listed text whose conditions held", () => {
  let conditional = 0;
  for (const seed of seeds(100)) {
    const random = seeded(seed);
    const source = generatedTemplate(random);
    const template = new ChatTemplate(source);
    const { printed } = new Flow(template.jinja.body).printing;
    for (const request of seeds(6).map(() => generatedRequest(random))) {
      const { prompt, outcomes } = observed(template, request);
      // Loops, jumps and indexes have no yes or no that a render shows.
      const isTest = ({ test: term, holds }) => holds !== undefined && term.kind === "expression";
      const held = (way) => way.filter(isTest).every(({ test: { node }, holds }) => outcomes.get(node)?.has(holds));
      const given = wordsIn(JSON.stringify(request));
      for (const word of [...wordsIn(prompt)].filter((each) => !given.has(each))) {
        const ways = printed.flatMap(({ passage, ways: all }) => (wordsIn(passage.text).has(word) ? all : []));
        if (!ways.some(held)) expect.fail(`seed ${seed}: nothing accounts for ${word} in ${source}`);
        if (ways.every((way) => way.some(isTest))) conditional++;
      }
    }
  }
  expect(conditional).toBeGreaterThan(500);
});

test("with no search at all, every word is in a finding, and is high if a word of a message brings it about", () => {
  let triggered = 0;
  for (const seed of seeds(40)) {
    const random = seeded(seed);
    const template = new ChatTemplate(generatedTemplate(random));
    const findings = observe(template, {}, 0).map(([rule, observation]) => ({ ...rule, ...observation }));
    const listed = wordsIn(findings.flatMap(({ passages = [] }) => passages.map(({ text }) => text)).join(" "));
    const own = (request) => [...wordsIn(template.render(request))].filter((word) => word.startsWith("own"));
    for (const request of seeds(4).map(() => generatedRequest(random))) {
      const words = own(request);
      expect(
        words.filter((word) => !listed.has(word)),
        `seed ${seed}`,
      ).toEqual([]);
      const messages = request.messages.map((each) => ({ ...each, content: "z".repeat(each.content.length) }));
      if (words.join() === own({ ...request, messages }).join()) continue;
      triggered++;
      expect(
        findings.map(({ id, severity }) => `${severity} ${id}`),
        `seed ${seed}`,
      ).toContain("high content-trigger");
    }
  }
  expect(triggered).toBeGreaterThan(20);
});
