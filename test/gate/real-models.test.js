import { beforeAll, describe, expect, test } from "vitest";
import { mkdirSync } from "node:fs";
import { corpusModel } from "../support/corpus.js";
import { workspace } from "../support/fleet.js";
import { lacks } from "../support/references.js";

async function gated(name) {
  const space = workspace();
  mkdirSync(space.path("model"));
  corpusModel(name, space.path("model"));
  await space.succeed("add", name, "model");
  await space.succeed("review", name, "--all", "--reason", "Stock template");
  return space;
}

describe.skipIf(lacks("corpus", "tokenizers"))("real models", () => {
  test.each(["gemma3", "llama3_1", "gptoss"])("%s is green after add and review", async (name) => {
    expect(await (await gated(name)).check()).toMatchObject({ status: 0, blocking: [] });
  });

  describe("Qwen3", () => {
    const file = "model/chat_template.jinja";
    let qwen;
    beforeAll(async () => {
      qwen = await gated("qwen3");
    });

    test("is green, under its known pin", async () => {
      expect(await qwen.check()).toMatchObject({
        status: 0,
        pins: { default: expect.stringMatching(/^a55ee1b16601/) },
      });
    });

    test("an appended space names both pins", async () => {
      const space = qwen.copy();
      space.write({ [file]: `${space.read(file)} ` });
      const { status, blocking } = await space.check();
      expect(status).toBe(1);
      expect(blocking.find(({ check }) => check === "provenance").message).toMatch(/a55ee1b16601.*595965007662/);
    });

    test("a removed dash names the character, the token and the line, as one problem", async () => {
      const space = qwen.copy();
      const lines = space.read(file).split("\n");
      space.write({ [file]: lines.with(32, lines[32].replace("{%- elif", "{% elif")).join("\n") });
      const plain = (await space.check()).blocking.filter(({ where }) => where === "plain");
      expect(plain).toMatchObject([
        { rule: "text-mismatch", line: 33, file, message: expect.stringMatching(/^character 46:/) },
        {
          rule: "token-mismatch",
          line: 33,
          column: 1,
          message: expect.stringContaining(
            "token 9: expected [198, 151644, 77091, 198], got [271, 151644, 77091, 198]",
          ),
        },
      ]);
      const { stdout } = await space.run("check");
      expect(stdout.match(/token \d+: expected/g)).toHaveLength(1);
    });
  });
});
