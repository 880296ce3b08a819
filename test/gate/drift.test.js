import { rmSync } from "node:fs";
import { beforeAll, describe, expect, test } from "vitest";
import { chatgate } from "../support/cli.js";
import { greenFleet, TEMPLATE } from "../support/fleet.js";

const LOCK = "chatgate/helpdesk";
let green;
beforeAll(async () => {
  green = await greenFleet("helpdesk");
});

test("check passes from a subfolder, and changes no file", async () => {
  const before = green.snapshot();
  expect((await chatgate(["check"], { cwd: green.path("models/terse") })).status).toBe(0);
  expect(green.snapshot()).toEqual(before);
});

test("the golden is the prompt, byte for byte", () => {
  expect(green.read(`${LOCK}/plain.prompt.txt`)).toBe("<|turn|>user\nWhere is my order?<|end|>\n<|turn|>assistant\n");
  expect(JSON.parse(green.read(`${LOCK}/image.case.json`)).error).toBe("This model reads text only.");
});

describe("provenance", () => {
  test("one run reports every changed, new and removed file", async () => {
    const space = green.copy();
    space.edit(TEMPLATE, "Turns, and", "Turns and");
    space.write({
      "models/helpdesk/additional_chat_templates/rag.jinja": "{{ messages[0].content }}",
      "models/helpdesk/chat_template.json": JSON.stringify({ chat_template: "{{ messages[0].role }}" }),
      "models/helpdesk/config.json": "{}",
    });
    space.edit("models/helpdesk/tokenizer_config.json", '"eos_token"', '"pad_token": "<|end|>", "eos_token"');
    rmSync(space.path("models/helpdesk/generation_config.json"));
    const found = (await space.check()).blocking.filter(({ check }) => check === "provenance");
    expect(found.map(({ rule, where }) => `${rule} ${where}`).toSorted()).toEqual([
      "file-changed tokenizer_config.json",
      "file-removed generation_config.json",
      "file-unpinned config.json",
      "template-changed default",
      "template-unpinned chat_template.json#default",
      "template-unpinned rag",
    ]);
    expect(found.find(({ rule }) => rule === "template-changed").diff).toContain("+{#- Turns and tool calls");
  });

  test("an override is pinned, and so is the template that it hides", async () => {
    const space = green.copy();
    space.write({ "served.jinja": space.read(TEMPLATE) });
    space.edit("chatgate.yaml", "source:", "template: served.jinja\n    source:");
    expect((await space.check()).rules).toEqual(["template-unpinned"]);
    await space.succeed("record", "--reason", "Served from a file");
    space.edit("served.jinja", "Turns", "turns");
    space.edit(TEMPLATE, "Turns", "TURNS");
    expect((await space.check()).blocking.map(({ where }) => where)).toEqual(["default", "override"]);
  });

  test("a lock with no config entry blocks", async () => {
    const space = green.copy();
    await space.succeed("add", "ponder", "models/ponder");
    space.write({ "chatgate.yaml": green.read("chatgate.yaml") });
    const { status, models } = await space.check();
    expect([status, models[1].name, models[1].findings[0].rule]).toEqual([1, "ponder", "lock-orphaned"]);
  });
});

describe("goldens", () => {
  test.each([
    ["a missing prompt", (space) => rmSync(space.path(`${LOCK}/plain.prompt.txt`)), "golden-missing"],
    ["missing ids", (space) => rmSync(space.path(`${LOCK}/plain.case.json`)), "golden-missing"],
    ["an edited prompt", (space) => space.edit(`${LOCK}/plain.prompt.txt`, "order", "parcel"), "text-mismatch"],
    ["a stray golden", (space) => space.write({ [`${LOCK}/old.prompt.txt`]: "x" }), "golden-orphaned"],
    ["an edited profile", (space) => space.edit(`${LOCK}/lock.json`, '"own-turn"', '"folded"'), "profile-changed"],
    ["an edited copy", (space) => space.edit(`${LOCK}/templates/default.jinja`, "Turns", "x"), "copy-damaged"],
    ["a missing lock", (space) => rmSync(space.path(LOCK), { recursive: true }), "lock-missing"],
  ])("%s fails until the next record", async (_, damage, rule) => {
    const space = green.copy();
    damage(space);
    expect(await space.check()).toMatchObject({ status: 1, rules: [rule] });
    await space.succeed("record", "--reason", "Mended");
    await space.succeed("check");
  });

  test("each of two edits is blamed for its own cases", async () => {
    const space = green.copy();
    space.edit(TEMPLATE, "<|turn|>tools\\n", "<|turn|>tools:\\n");
    space.edit(TEMPLATE, "{{- '<|turn|>assistant", "{{ '<|turn|>assistant");
    const { blocking } = await space.check();
    const lineOf = (name) => blocking.find(({ where }) => where === name).line;
    expect([lineOf("tool_call"), lineOf("plain")]).toEqual([15, 35]);
  });

  test("a template that prints the date passes in any time zone", async () => {
    const space = green.copy();
    space.edit(TEMPLATE, "{%- if tools %}", '{{- strftime_now("%Y-%m-%d %H:%M") }}{%- if tools %}');
    await space.succeed("record", "--reason", "Dated");
    await space.succeed("review", "helpdesk", "--all", "--reason", "Dated");
    expect(space.read(`${LOCK}/plain.prompt.txt`)).toMatch(/^2026-03-05 14:07</);
    for (const TZ of ["Pacific/Kiritimati", "America/Los_Angeles"]) {
      expect((await chatgate(["check", "--no-cache"], { cwd: space.folder, env: { TZ } })).status).toBe(0);
    }
  });

  test("a case that was cut from the lock fails", async () => {
    const space = green.copy();
    const lock = JSON.parse(space.read(`${LOCK}/lock.json`));
    space.write({ [`${LOCK}/lock.json`]: JSON.stringify({ ...lock, cases: lock.cases.slice(0, -1) }) });
    for (const suffix of ["prompt.txt", "case.json"]) rmSync(space.path(`${LOCK}/kazakh.${suffix}`));
    expect(await space.check()).toMatchObject({ status: 1, rules: ["golden-missing"] });
  });

  test("a fact that the lock lacks is a note until the next record, and hides no change", async () => {
    const space = green.copy();
    const lock = JSON.parse(space.read(`${LOCK}/lock.json`));
    delete lock.profile.developer;
    space.write({ [`${LOCK}/lock.json`]: JSON.stringify(lock) });
    const { status, findings } = await space.check();
    expect(status).toBe(0);
    expect(findings).toContainEqual(expect.objectContaining({ rule: "profile-unrecorded", status: "note" }));

    const edited = space.copy();
    edited.write({ [TEMPLATE]: `{% if messages[0].role == "developer" %}x{% endif %}${space.read(TEMPLATE)}` });
    expect((await edited.check()).rules).toContain("template-changed");

    await space.succeed("record", "--reason", "Upgrade");
    expect(JSON.parse(space.read(`${LOCK}/lock.json`)).profile).toHaveProperty("developer");
  });

  test("a session of logged bodies gets the generation prompt that a server adds", async () => {
    const space = green.copy();
    const turns = ["user", "assistant", "user"].map((role) => ({ role, content: "Hello" }));
    space.write({ "day.jsonl": [1, 3].map((count) => JSON.stringify({ messages: turns.slice(0, count) })).join("\n") });
    space.edit("chatgate.yaml", "source:", "sessions: day.jsonl\n    source:");
    expect((await space.check()).rules).toEqual([]);
    space.write({ [TEMPLATE]: `${space.read(TEMPLATE)}{{- "So," if add_generation_prompt }}` });
    expect((await space.check()).rules).toContain("session-prefix-broken");
  });

  test("ids that cannot be computed fail until the config says so", async () => {
    const space = green.copy();
    space.write({ "bare.jinja": space.read(TEMPLATE) });
    await space.succeed("add", "bare", "bare.jinja");
    await space.succeed("review", "bare", "--all", "--reason", "Read");
    expect(await space.check("bare")).toMatchObject({ status: 1, rules: ["ids-unchecked"] });
    space.edit("chatgate.yaml", "source: bare.jinja", "source: bare.jinja\n    ids: unchecked");
    const { status, skipped } = await space.check("bare");
    expect(status).toBe(0);
    expect(skipped).toContainEqual({ check: "golden", reason: expect.stringContaining("ids are not checked") });
  });
});
