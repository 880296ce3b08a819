import { join } from "node:path";
import { Template } from "@huggingface/jinja";
import { describe, expect, test } from "vitest";
import { fix } from "../../src/gate/fix/fix.ts";
import { bareModel } from "../support/bare-model.js";
import { chatgate } from "../support/cli.js";
import { scratchFolder } from "../support/scratch.js";
import { chatml, FILE, ids, saved } from "./support.js";

const TOOLS = "{% if tools %}{{ tools | tojson }}{% endif %}";
const CALLS = "{% for c in m.tool_calls or [] %}{{ c.function | tojson }}{% endfor %}";
const ONE_CALL = "{% if m.tool_calls and m.tool_calls | length > 1 %}{{ raise_exception('One call') }}{% endif %}";
const NAME = "{{ ' name=' + m.name if m.name and m.role != 'tool' }}";

const template = ({ start = "", label = "", text = "{{ m.content }}", calls = CALLS } = {}) =>
  TOOLS + chatml(`${start}{{ '<|im_start|>' + m.role }}${label}{{ '\\n' }}${text}${calls}{{ '<|im_end|>\\n' }}`);

const say = (role, content, name) => ({ role, content, ...(name && { name }) });
const call = (id, name = "weather") => ({
  id,
  type: "function",
  function: { name, arguments: { city: `City ${id}` } },
});
const calling = (...calls) => ({ role: "assistant", content: "", tool_calls: calls });
const result = (id, name) => ({ ...say("tool", `Result ${id}`, name), tool_call_id: id });
const asking = (...messages) => ({ messages: [say("user", "Weather?"), ...messages], add_generation_prompt: true });
const SWAPPED = asking(calling(call("a"), call("b")), result("b"), result("a"));

const resultsIn = (text) => Array.from(text.matchAll(/Result (\w)/g), ([, id]) => id).join("");
const rows = (request) => join(scratchFolder({ "rows.jsonl": `${JSON.stringify(request)}\n` }), "rows.jsonl");
const repaired = (text, options) => fix(saved(text), { for: "agent", ...options });
const audited = async (text, request) => (await chatgate(["audit", saved(text), rows(request)])).stdout;

describe("results in another order than their calls", { timeout: 120_000 }, () => {
  test.each([
    ["takes several calls", template()],
    ["refuses a second call", template({ start: ONE_CALL })],
  ])("are sorted for a template that %s", async (_, text) => {
    const { files, left } = await repaired(text, { requests: rows(SWAPPED) });
    expect(left).toEqual([]);
    const model = bareModel(files[FILE]);
    for (const [order, ...messages] of [
      ["ab", ...SWAPPED.messages],
      ["abc", calling(call("a"), call("b"), call("c")), result("c"), result("a"), result("b")],
      ["ab", calling(call("a")), calling(call("b")), result("b"), result("a")],
      ["abba", ...SWAPPED.messages, calling(call("b"), call("a")), result("a"), result("b")],
      // Where the ids do not match up, nothing is moved, lost or doubled.
      ["az", calling(call("a"), call("a")), result("a"), result("z")],
      ["ba", calling(call("a"), call("b"), call("c")), result("b"), calling(call("a")), result("a")],
    ]) {
      expect(resultsIn(model.render(asking(...messages)))).toBe(order);
      expect(resultsIn(new Template(files[FILE]).render(asking(...messages)))).toBe(order);
    }
    expect((await repaired(files[FILE])).repairs).toEqual([]);
  });

  test("are sorted unasked only where a repair lets several calls through", async () => {
    const [taking, refusing] = await Promise.all(
      [template(), template({ start: ONE_CALL })].map((each) => repaired(each)),
    );
    expect([taking, refusing].map(({ files }) => resultsIn(bareModel(files[FILE]).render(SWAPPED)))).toEqual([
      "ba",
      "ab",
    ]);
  });

  const BY_NAME = template({ label: "{{ ' ' + m.name if m.name }}" });
  const named = (other) => asking(calling(call("a"), call("b", other)), result("b", other), result("a", "weather"));

  test("are sorted under a name that two calls share, with a warning if others move too", async () => {
    const { files, repairs } = await repaired(BY_NAME, { requests: rows(named("weather")) });
    const [same, other] = ["weather", "time"].map((name) => resultsIn(bareModel(files[FILE]).render(named(name))));
    expect(same).toBe("ab");
    expect(repairs.find(({ id }) => id === "result-order").changesPrompts).toBe(other === "ab");
  });

  test("are flagged under names only if the names are the same", async () => {
    expect(await audited(BY_NAME, named("weather"))).toContain("result-mislabelled");
    expect(await audited(BY_NAME, named("time"))).not.toContain("result-mislabelled");
  });

  const BY_ID = { label: "{{ m.tool_call_id }}", calls: CALLS.replace("{{ c.function", "{{ c.id }}{{ c.function") };

  test("stay where ids tell them apart", async () => {
    expect(ids(await repaired(template(BY_ID), { requests: rows(SWAPPED) }))).not.toContain("result-order");
  });

  test.each([
    ["no label", {}, true],
    ["ids on the calls alone", { calls: BY_ID.calls }, true],
    ["ids on both", BY_ID, false],
  ])("are judged in a user's row with %s", async (_, parts, isFlagged) => {
    expect((await audited(template(parts), SWAPPED)).includes("result-mislabelled")).toBe(isFlagged);
  });
});

describe("speakers' names", { timeout: 120_000 }, () => {
  const refusing = (role) =>
    `{% if m.role == '${role}' and not loop.first and messages[loop.index0 - 1].role == m.role %}{{ raise_exception('Take turns') }}{% endif %}`;
  const two = (role, ...names) => ({ messages: [say(role, "I owe 5", names[0]), say(role, "I owe 9", names[1])] });

  test.each(["user", "system"])("keep two %s messages from being joined", async (role) => {
    const model = bareModel((await repaired(template({ start: refusing(role), label: NAME }))).files[FILE]);
    expect(model.render(two(role, "alice", "alice"))).toContain("name=alice\nI owe 5\n\nI owe 9");
    expect(() => model.render(two(role, "alice", "bob"))).toThrow("Take turns");
    expect(() => model.render(two(role, undefined, "bob"))).toThrow("Take turns");
  });

  test("do not matter to a template that prints none", async () => {
    const { files } = await repaired(template({ start: refusing("user") }));
    expect(bareModel(files[FILE]).render(two("user", "alice", "bob"))).toContain("I owe 5\n\nI owe 9");
  });

  test("stay on each turn that a message is split into", async () => {
    const text = "{{ m.content if not m.tool_calls }}";
    const { files } = await repaired(template({ start: ONE_CALL, label: NAME, text }));
    const turn = { ...calling(call("a"), call("b")), content: "Let me look", name: "ada" };
    expect(
      bareModel(files[FILE])
        .render(asking(turn))
        .match(/assistant name=ada/g),
    ).toHaveLength(3);
  });

  test("are lost fields where the format prints others", async () => {
    const text = template({ label: "{{ ' name=' + m.name if m.name and loop.last }}" });
    expect(await audited(text, two("user", "alice", "bob"))).toContain("a speaker's name never reaches");
    expect(await audited(text, two("user", "bob", "bob"))).not.toContain("field-lost");
    expect(await audited(template(), two("user", "alice", "bob"))).not.toContain("field-lost");
  });
});

describe("what only some conversations show", { timeout: 120_000 }, () => {
  const answered = asking({ ...calling(call("a")), content: "Let me look" }, result("a"), say("assistant", "Sunny"));
  const IS_OPEN = "not messages[loop.index:] | selectattr('role', 'equalto', 'assistant') | list";
  const aside = (condition) =>
    template({ text: `{% if not m.tool_calls %}{{ m.content }}{% elif ${condition} %}({{ m.content }}){% endif %}` });

  test("text beside a call keeps its form once a reply follows", async () => {
    const { files, left } = await repaired(aside(`m.content and ${IS_OPEN}`), { requests: rows(answered) });
    expect(left).toEqual([]);
    expect(bareModel(files[FILE]).render(answered)).toContain("(Let me look)");
  });

  test("that text is listed where it stays lost", async () => {
    const { left } = await repaired(aside(`m.content and ${IS_OPEN}`), { skip: "text-beside-call" });
    expect(left.map(({ rule }) => rule)).toEqual(["field-lost"]);
  });

  test("a result that stays encoded twice is listed", async () => {
    const text = template({ text: "{{ m.content | tojson if m.role == 'tool' else m.content }}" });
    const { left } = await repaired(text, { skip: "result-encoding" });
    expect(left.map(({ rule }) => rule)).toContain("field-escaped");
  });
});
