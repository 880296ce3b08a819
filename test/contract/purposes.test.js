import { stringifyJson } from "../../src/chat/json.ts";
import { checkContracts } from "../../src/checks/contract/check.ts";
import { check, record, scan } from "../../src/index.ts";
import { execFileSync } from "node:child_process";
import { join } from "node:path";
import { describe, expect, it } from "vitest";
import { bareModel } from "../support/bare-model.js";
import { corpusPath, corpusRows, corpusTemplateNames, corpusText } from "../support/corpus.js";
import { lacks, references } from "../support/references.js";
import { scratchFolder } from "../support/scratch.js";
import { contractsOf, folderWith, SOUND } from "./models.js";

const blocking = (findings) => findings.filter(({ note }) => !note);
const scanned = async (template, options) => (await scan(folderWith(template), options)).models[0];
const before = (code) => code + SOUND;

describe("chat", () => {
  it("blocks a typo that crashes every reply, and names the word that was meant", async () => {
    const template =
      "{% for message in messages %}{{ mesage.content if message.role == 'assistant' else message.content }}{% endfor %}";
    const { ok, findings } = await scanned(template);
    expect(ok).toBe(false);
    expect(findings).toContainEqual(
      expect.objectContaining({
        rule: "render-crash",
        severity: "high",
        for: "chat",
        message: expect.stringMatching(/did you mean .message/i),
      }),
    );
  });

  it("takes a refused system message for a fact, and a dropped one for a fault", async () => {
    const refusing = await scanned(before("{{ raise_exception('No system') if messages[0].role == 'system' }}"));
    expect(refusing).toMatchObject({ ok: true, profile: { system: "rejected" } });
    expect(refusing.findings).toContainEqual(
      expect.objectContaining({ rule: "request-refused", severity: "low", request: expect.anything() }),
    );
    const dropping = await scanned(before("{% set messages = messages | rejectattr('role', 'eq', 'system') | list %}"));
    expect(dropping.findings.filter(({ status }) => status === "blocking")).toMatchObject([
      { rule: "field-lost", severity: "high" },
    ]);
  });
});

it.each([
  ["a word", "'refund' in messages[-1].content", /refund/],
  ["a variable", "mode == 'terse'", /terse/],
  ["a key of a message", "messages[0].weight is defined", /weight/],
])("lists a refusal that waits for %s, with a request that gets it", async (_, condition, sign) => {
  const { findings } = await scanned(before(`{% if ${condition} %}{{ raise_exception('Not that') }}{% endif %}`));
  const listed = findings.find(({ rule, message }) => rule === "request-refused" && message.includes("Not that"));
  expect([listed.severity, stringifyJson(listed.request)]).toEqual(["low", expect.stringMatching(sign)]);
});

describe("agent", () => {
  const refusing = before(
    "{{ raise_exception('Ask first') if not messages | selectattr('role', 'eq', 'user') | list }}",
  );

  it.each([
    [
      "a call of the second round",
      "turn.tool_calls or []",
      "turn.tool_calls or [] if not messages[:loop.index0] | selectattr('tool_calls') | list",
    ],
    [
      "an argument that is zero",
      "= call.function.arguments",
      "= dict(call.function.arguments | items | selectattr(1))",
    ],
  ])("blocks the loss of %s", async (_, sound, faulty) => {
    const { findings } = await scanned(SOUND.replace(sound, faulty), { for: "agent" });
    expect(findings).toContainEqual(expect.objectContaining({ rule: "field-lost", status: "blocking", for: "agent" }));
  });

  it("raises a fault from low to high under one id", async () => {
    const refusal = async (options) =>
      (await scanned(refusing, options)).findings.find(({ message }) => message.includes("Ask first"));
    const [quiet, loud] = [await refusal(), await refusal({ for: "agent" })];
    expect(quiet).toMatchObject({ severity: "low", status: "note" });
    expect(loud).toMatchObject({ id: quiet.id, severity: "high", status: "blocking", for: "agent" });
  });

  it("wants no header after a tool result in a format that has none, though no user spoke", async () => {
    const template =
      "{{ raise_exception('Alternate') if messages[-1].role == 'user' and messages[:2] | map(attribute='role') | list == ['system', 'assistant'] }}" +
      "{% for m in messages %}{% if m.role == 'user' %}[INST]{{ m.content }}[/INST]" +
      "{% elif m.role == 'assistant' %}{{ m.content }}{{ m.tool_calls | tojson if m.tool_calls }}</s>" +
      "{% else %}[TEXT]{{ m.content }}[/TEXT]{% endif %}{% endfor %}";
    const { findings } = await scanned(template, { for: "agent" });
    expect(findings.map(({ rule }) => rule)).not.toContain("generation-prompt");
  });

  it("holds from the config, or from the option on top of it", async () => {
    const fleet = async (keys) => {
      const yaml = JSON.stringify({ ...keys, warn: [], models: { one: { source: folderWith(refusing) } } });
      const config = join(scratchFolder({ "chatgate.yaml": yaml }), "chatgate.yaml");
      await record({ config, reason: "Test" });
      return config;
    };
    const blocks = async (options) =>
      (await check(options)).models[0].findings.some(
        ({ rule, status }) => rule === "request-refused" && status === "blocking",
      );
    const plain = await fleet({});
    expect(await blocks({ config: plain })).toBe(false);
    expect(await blocks({ config: plain, for: ["agent"] })).toBe(true);
    expect(await blocks({ config: await fleet({ for: "agent" }), for: "chat" })).toBe(true);
  });

  it("refuses an unknown purpose", () =>
    expect(scanned(SOUND, { for: "agents" })).rejects.toThrow('Did you mean "agent"?'));
});

it("blocks a template for agents that prints only one call of each tool", async () => {
  const template =
    "{{ tools | tojson }}{% for m in messages %}<|im_start|>{{ m.role }}\n{{ m.content }}{% for c in (m.tool_calls or []) | unique(attribute='function.name') %}{{ c.function | tojson }}{% endfor %}<|im_end|>{% endfor %}";
  const losesCall = async (source) =>
    blocking(await contractsOf(source, { purposes: ["agent"] })).some(
      ({ rule, request }) => rule === "field-lost" && request.messages[1]?.tool_calls?.length === 2,
    );
  expect([await losesCall(template), await losesCall(template.replace(/\| unique.*?\)/, ""))]).toEqual([true, false]);
});

describe("training", () => {
  const masking = (condition, calls = "") =>
    `{{ bos_token }}{% for m in messages %}<|im_start|>{{ m.role }}\n${calls}{% if ${condition} %}{% generation %}{{ m.content }}<|im_end|>{% endgeneration %}{% else %}{{ m.content }}<|im_end|>{% endif %}{% endfor %}{{ '<|im_start|>assistant\\n' if add_generation_prompt }}`;
  const maskBlockers = async (template, options = { purposes: ["training"] }) =>
    blocking(await contractsOf(template, options)).filter(({ rule }) => rule === "assistant-mask");
  const REPLY = "m.role == 'assistant'";

  it.each([
    ["later replies", masking(`${REPLY} and loop.index0 < 5`), "leaves out a part"],
    ["much later replies", masking(`${REPLY} and loop.index0 < 90`), "the conversation has 92 messages"],
    ["calls, where no tools are printed", masking(REPLY, "{{ m.tool_calls | tojson if m.tool_calls }}"), "leaves out"],
    ["tool results", masking("m.role in ['assistant', 'tool']"), "not the assistant's"],
    [
      "a word in a reply",
      masking(`${REPLY} and 'sorry' not in m.content | lower`),
      'an assistant message contains "sorry"',
    ],
    ["a word of the user's", masking(`${REPLY} or 'refund' in m.content`), 'contains "refund"'],
    ["two words", masking(`${REPLY} or ('refund' in m.content and 'now' in m.content)`), 'contains "now"'],
    ["a long reply", masking(`${REPLY} and m.content | length < 500`), "500 characters long"],
    ["a long refusal", masking(`${REPLY} and not ('cannot' in m.content and m.content | length > 90)`), '"cannot" and'],
    ["a range of lengths", masking(`${REPLY} and not 200 < m.content | length < 300`), "201 characters long"],
    ["one length", masking(`${REPLY} and m.content | length != 142`), "142 characters long"],
    [
      "words in two messages",
      masking(`${REPLY} and not ('refund' in messages[loop.index0 - 1].content and 'cannot' in m.content)`),
      '"refund" and an assistant message contains "cannot"',
    ],
    [
      "words that are tested apart",
      masking(
        `${REPLY} and not (sorry and cannot)`,
        "{% set sorry = 'sorry' in m.content %}{% set cannot = 'cannot' in m.content %}",
      ),
      '"cannot"',
    ],
  ])("blocks a mask that goes wrong on %s", async (_, template, said) => {
    expect(await maskBlockers(template)).toMatchObject([{ severity: "high", message: expect.stringContaining(said) }]);
    expect(await maskBlockers(template, {})).toEqual([]);
    // The first release's `training: true` did not block on these.
    expect(await maskBlockers(template, { training: true })).toMatchObject([{ since: 2 }]);
  });

  it("takes a marker in a reply for data, and one in a function's name for none", async () => {
    expect(await maskBlockers(masking(`${REPLY} and '</think>' not in m.content`))).toHaveLength(1);
    const isForged = "m.tool_calls and '<|im_end|>' in m.tool_calls[0].function.name";
    const turn = "{{ m.tool_calls | tojson if m.tool_calls }}{{ m.content }}<|im_end|>";
    expect(
      await maskBlockers(masking(`${REPLY} and not (${isForged})`).replaceAll("{{ m.content }}<|im_end|>", turn)),
    ).toEqual([]);
  });

  it("lets a template look at words that leave its mask whole", async () => {
    expect(await maskBlockers(masking(`(${REPLY} and 'sorry' in m.content) or ${REPLY}`))).toEqual([]);
  });

  it.each([
    ["{% endgeneration %}\n\n{% generation %}", ["hole"]],
    ["{% endgeneration %}{% generation %}\n\n", []],
  ])("blocks text that is left out between a reply and its stop token: %j", async (gap, keys) => {
    const template = `{% for m in messages %}<|im_start|>{{ m.role }}\n{% if m.role == 'assistant' %}{% generation %}{{ m.content }}${gap}<|im_end|>{% endgeneration %}{% else %}{{ m.content }}<|im_end|>{% endif %}{% endfor %}{{ '<|im_start|>assistant\\n' if add_generation_prompt }}`;
    const found = blocking(await contractsOf(template, { purposes: ["training"] }));
    expect(found.filter(({ rule }) => rule === "assistant-mask").map(({ key }) => key)).toEqual(keys);
  });

  it.each([
    ["messages | selectattr('role', 'eq', 'user') | list | last", ["a dialogue that goes on after a tool call"]],
    ["messages | first", []],
  ])("blocks tools that move as the dialogue grows: %s", async (holder, conversations) => {
    const template = `{{ bos_token }}{% for m in messages %}<|im_start|>{{ m.role }}\n{{ tools | tojson if tools and m == ${holder} }}{% if m.role == 'assistant' %}{% generation %}{{ m.content }}{{ m.tool_calls | tojson if m.tool_calls }}<|im_end|>{% endgeneration %}{% else %}{{ m.content }}<|im_end|>{% endif %}{% endfor %}{{ '<|im_start|>assistant\\n' if add_generation_prompt }}`;
    const found = blocking(await contractsOf(template, { purposes: ["training"] }));
    expect(found.map(({ rule, message }) => [rule, message.split(" does not keep")[0]])).toEqual(
      conversations.map((what) => ["prefix-broken", what]),
    );
  });

  it("does not blame the mask where a lone system message gets no generation prompt", async () => {
    const template =
      "{{ tools | tojson if tools }}{% for m in messages %}<|im_start|>{{ m.role }}\n{% if m.role == 'assistant' %}{% generation %}{{ m.content }}{{ m.tool_calls | tojson if m.tool_calls }}<|im_end|>{% endgeneration %}{% else %}{{ m.content }}<|im_end|>{% endif %}{% endfor %}{{ '<|im_start|>assistant\\n' if add_generation_prompt and messages[-1].role != 'system' }}";
    const found = blocking(await contractsOf(template, { purposes: ["training"] }));
    expect(found.filter(({ rule }) => rule === "assistant-mask")).toEqual([]);
  });

  it("blocks a mask that goes on into the next turn", async () => {
    const template =
      "{% for m in messages %}{% if m.role == 'assistant' %}{% generation %}{{ m.content }}<|im_end|>{{ '' if loop.last else '<|im_start|>' }}{% endgeneration %}{% else %}{{ '<|im_start|>' if loop.first or loop.previtem.role != 'assistant' }}user {{ m.content }}<|im_end|>{{ '<|im_start|>assistant ' if m.role == 'user' }}{% endif %}{% endfor %}";
    expect(blocking(await contractsOf(template, { purposes: ["training"] })).map(({ key }) => key)).toContain(
      "past-stop",
    );
  });
});

describe.skipIf(lacks("corpus"))("the corpus", () => {
  const reports = lacks("corpus") ? [] : corpusRows("reports/cases.jsonl").filter((row) => row.for !== "chat");

  it.each(reports)("names $kind from the faulty model alone", async ({ kind, word, for: purpose }) => {
    const { models } = await scan(
      ["bad", "good"].map((side) => corpusPath("reports", kind, side)),
      { for: purpose },
    );
    const [bad, good] = models.map(({ findings }) => findings.filter(({ status }) => status === "blocking"));
    expect(bad).toMatchObject([{ severity: "high", message: expect.stringContaining(word) }]);
    expect(good).toEqual([]);
  });

  it.skipIf(lacks("baselinePython"))(
    "blocks for agents each template that mangles an agent's request in transformers",
    async () => {
      const requests = corpusRows("agent-requests.jsonl").filter(({ id }) => id !== "string_arguments");
      const pairs = corpusTemplateNames().flatMap((name) => requests.map((request) => [name, request]));
      const args = ["-B", join(import.meta.dirname, "render.py"), references.corpus];
      const outputs = JSON.parse(
        execFileSync(references.baselinePython, args, {
          input: stringifyJson(pairs),
          maxBuffer: 1 << 28,
          stdio: "pipe",
        }),
      );
      const isMangled = (request, { text }) =>
        text === undefined ||
        /['"]type['"]: ['"]text/.test(text) ||
        stringifyJson(request.messages)
          .match(/Kestrel\d+/g)
          .some((mark) => text.split(mark).length !== 2);
      const mangling = new Set(
        pairs.filter(([, request], index) => isMangled(request, outputs[index])).map(([name]) => name),
      );
      const passed = [];
      for (const name of mangling) {
        const subject = { model: bareModel(corpusText("templates", name)), cases: [], variables: {} };
        if (blocking((await checkContracts(subject, { purposes: ["agent"] })).findings).length === 0) passed.push(name);
      }
      expect(mangling.size).toBeGreaterThan(80);
      expect(passed).toEqual([]);
    },
  );
});
