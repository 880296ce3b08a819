import { parseJson, stringifyJson } from "../../src/chat/json.ts";
import { add, check, record } from "../../src/index.ts";
import { readdirSync, readFileSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { expect, test } from "vitest";
import { scratchFolder } from "../support/scratch.js";
import { ggufFile } from "./gguf-file.js";

test("a GGUF that the first release recorded without ids stays green, and gains them at the next record", async () => {
  const config = join(scratchFolder({ "chatgate.yaml": "version: 1\nwarn: [contract]\n" }), "chatgate.yaml");
  const folder = join(dirname(config), "chatgate/m");
  const stored = (name) => parseJson(readFileSync(join(folder, name), "utf8"));
  await add("m", ggufFile(), { config, uncheckedIds: true });
  const { ids } = stored("plain.case.json");
  for (const name of readdirSync(folder).filter((each) => each.endsWith(".json"))) {
    writeFileSync(join(folder, name), stringifyJson({ ...stored(name), ids: undefined, edition: undefined }));
  }

  const before = await check({ config });
  expect(before.ok).toBe(true);
  expect(before.models[0].findings).toContainEqual(
    expect.objectContaining({ rule: "golden-missing", where: "ids", status: "warning" }),
  );

  await record({ config, reason: "Upgrade" });
  expect(ids.length).toBeGreaterThan(0);
  expect(stored("plain.case.json").ids).toEqual(ids);
});
