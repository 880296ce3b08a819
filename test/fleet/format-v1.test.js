// test/fixtures/format-v1 was written by the first release. Never write it again: every later release must open it.
import { join } from "node:path";
import { expect, test } from "vitest";
import { workspace } from "../support/fleet.js";
import { root } from "../support/references.js";

const stored = () => workspace(join(root, "test/fixtures/format-v1")).copy();

test("the fleet passes, with its reviews, cases and accepted answers", async () => {
  const { status, models } = await stored().check();
  expect(status).toBe(0);
  expect(models[0].findings).toContainEqual(expect.objectContaining({ status: "reviewed", reason: "Our own default" }));
  expect(models[0].findings).toContainEqual(expect.objectContaining({ engine: "app", status: "note" }));
});

test("its manifest verifies", async () => {
  expect((await stored().run("verify", "terse.manifest.yaml", "models/terse")).status).toBe(0);
});

test("it still catches a change", async () => {
  const space = stored();
  space.edit("models/terse/chat_template.jinja", "assistant\\n", "assistant ");
  expect((await space.check()).rules).toEqual(expect.arrayContaining(["template-changed", "token-mismatch"]));
});

test("a record keeps every golden and review", async () => {
  const space = stored();
  const { "terse/lock.json": lock, ...goldens } = space.snapshot("chatgate");
  await space.succeed("record", "--reason", "Upgrade");
  expect(space.snapshot("chatgate")).toMatchObject(goldens);
  // A review is also restated for the finding that holds its text now.
  const { reviews } = JSON.parse(space.read("chatgate/terse/lock.json"));
  expect(reviews).toEqual(expect.arrayContaining(JSON.parse(lock).reviews));
  expect(new Set(reviews.map(({ reason }) => reason))).toEqual(new Set(["Our own default"]));
  // The fixture's engine never gives the right ids, and nobody has accepted that for the new cases.
  expect((await space.check()).blocking.filter(({ engine }) => engine !== "app")).toEqual([]);
});
