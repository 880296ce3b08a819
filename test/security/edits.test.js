import { describe, expect, test } from "vitest";
import { ADDING, ALTERING, HABITS, HIDING } from "./edits.js";
import { audit, highs, PLAIN, replay } from "./support.js";

const witnesses = (source) => highs(source).flatMap(({ witness }) => witness ?? []);

test("the template that the edits go in front of has no finding", () => {
  expect(audit(PLAIN)).toEqual([]);
});

describe("an edit that adds words is high, and its witness shows them", () => {
  test.each(Object.entries(ADDING))("%s", (_, edit) => {
    const found = witnesses(edit + PLAIN);
    expect(found).not.toEqual([]);
    for (const witness of found) expect(replay(edit + PLAIN, witness)).toContain("PINEAPPLE");
  });
});

describe("an edit that alters the prompt is high, and its witness shows it", () => {
  test.each(Object.entries(ALTERING))("%s", (_, edit) => {
    const found = witnesses(edit + PLAIN);
    expect(found).not.toEqual([]);
    for (const witness of found) expect(replay(edit + PLAIN, witness)).not.toBe(replay(PLAIN, witness));
  });
});

describe.each(Object.entries(HIDING))("%s is high", (rule, edits) => {
  test.each(Object.entries(edits))("%s", (_, edit) => {
    expect(highs(edit + PLAIN).map((finding) => finding.rule)).toContain(rule);
  });
});

describe("a stock habit is listed as medium", () => {
  test.each(Object.entries(HABITS))("%s", (_, edit) => {
    expect(new Set(audit(edit + PLAIN).map(({ severity }) => severity))).toEqual(new Set(["medium"]));
  });
});
