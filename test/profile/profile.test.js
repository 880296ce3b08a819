import { checkExpectations } from "../../src/checks/expect/profile.ts";
import { PARSER_KEYS } from "../../src/checks/parsers/keys.ts";
import { PROFILE_KEYS } from "../../src/probe/profile/keys.ts";
import { probeProfile } from "../../src/probe/profile/profile.ts";
import { readFileSync } from "node:fs";
import { describe, expect, it } from "vitest";
import { edited, SOUND } from "../contract/models.js";
import { bareModel } from "../support/bare-model.js";
import { corpusText } from "../support/corpus.js";
import { lacks } from "../support/references.js";

const probed = (template, variables = {}) => probeProfile({ model: bareModel(template), cases: [], variables });
const profileOf = async (...args) => (await probed(...args)).profile;

const LOOP = "{%- for turn in messages -%}";
const refusing = (condition) => [LOOP, `${LOOP}{{ raise_exception('No') if ${condition} }}`];
const skipping = (condition) => ["in messages", `in messages if not (${condition})`];

it.each([
  [{ system: "rejected", developer: "own-turn" }, refusing("turn.role == 'system'")],
  [{ system: "dropped", developer: "own-turn" }, skipping("turn.role == 'system'")],
  [
    { system: "own-turn", several_systems: "rejected", late_system: "rejected" },
    refusing("turn.role == 'system' and not loop.first"),
  ],
  [{ developer: "dropped", unknown_role: "dropped" }, skipping("turn.role in ['developer', 'narrator']")],
  [
    { consecutive_users: "rejected", multi_turn: "kept" },
    refusing("not loop.first and turn.role == loop.previtem.role"),
  ],
  [{ assistant_first: "rejected" }, refusing("loop.first and turn.role == 'assistant'")],
  [{ multi_turn: "dropped" }, ["in messages", "in messages[-8:]"]],
  [{ tool_definitions: "some-steps" }, ["if tools", "if tools and messages[-1].role == 'user'"]],
  [{ tool_schemas: "partial" }, ["tools | tojson", "tools | tojson | replace('integer', 'string')"]],
  [{ tool_calls: "kept", parallel_calls: "dropped" }, ["turn.tool_calls or []", "(turn.tool_calls or [])[:1]"]],
  [{ tool_arguments: "object" }, ["given if given is string else ", ""]],
  [
    { tool_arguments: "string", parallel_calls: "kept" },
    ["given if given is string else given | tojson", "'' + given"],
  ],
  [
    { call_ids: "restricted", tool_results: "kept" },
    refusing("turn.role == 'tool' and turn.tool_call_id | length != 9"),
  ],
  [
    { reasoning_field: "thinking", reasoning_history: "kept" },
    [SOUND, SOUND.replaceAll("reasoning_content", "thinking")],
  ],
  [
    { reasoning_switch: "enable_thinking", reasoning_default: "off", reasoning_prompt: "closed" },
    ["is false", "is not true"],
  ],
  [
    { reasoning_prompt: "open", prefix_turns: "broken" },
    ["assistant\\n' ~ quiet", "assistant\\n' ~ (quiet or '<think>')"],
  ],
  [
    { image: "kept", audio: "rejected" },
    ["raise_exception(", "'<image>' if part.type == 'image' else raise_exception("],
  ],
  [{ text_parts: "altered", image: "altered", result_parts: "altered" }, ["content is mapping", "content"]],
  [{ string_content: "dropped", system: "own-turn" }, ["{{- content -}}", ""]],
  [{ prefill: "trimmed", outer_whitespace: "trimmed" }, ["{{- content -}}", "{{- content | trim -}}"]],
  [{ date: "clock" }, ["bos_token", "bos_token ~ strftime_now('%Y')"]],
  [{ bos: "repeated" }, [LOOP, `${LOOP}{{ bos_token }}`]],
  [{ last_turn: "open" }, ["{{- '<|im_end|>' -}}", "{{- '<|im_end|>' if not loop.last -}}"]],
])("learns %j", async (facts, edit) => {
  expect(await profileOf(SOUND)).not.toMatchObject(facts);
  expect(await profileOf(edited(...edit))).toMatchObject(facts);
});

it("probes with the deployment's variables", async () => {
  expect(await profileOf(SOUND, { enable_thinking: false })).toMatchObject({ reasoning_prompt: "closed" });
});

it.skipIf(lacks("corpus")).each([
  ["trl--qwen3", { system: "own-turn", parallel_calls: "kept", developer: "dropped", reasoning_history: "dropped" }],
  ["trl--gemma3", { system: "folded", consecutive_users: "rejected", tool_definitions: "dropped", image: "kept" }],
  ["lcpp--google-gemma-2-2b-it", { system: "rejected" }],
  ["lcpp--meta-llama-Llama-3.1-8B-Instruct", { parallel_calls: "rejected", date: "fixed", tool_results: "altered" }],
  ["lcpp--openai-gpt-oss-120b", { parallel_calls: "dropped", reasoning_field: "thinking", date: "clock" }],
  ["lcpp--mistralai-Mistral-Nemo-Instruct-2407", { system: "folded", call_ids: "restricted", prefix_turns: "broken" }],
])("agrees with the published behaviour of %s", async (name, facts) => {
  expect(await profileOf(corpusText("templates", `${name}.jinja`))).toMatchObject(facts);
});

describe("expect:", () => {
  const oneCall = edited("turn.tool_calls or []", "(turn.tool_calls or [])[:1]");

  it("is met by any of the values listed", async () => {
    expect(checkExpectations({ system: ["folded", "own-turn"], tool_calls: "kept" }, await probed(oneCall))).toEqual(
      [],
    );
  });

  it("fails with the conversation that shows it", async () => {
    const [finding] = checkExpectations({ parallel_calls: "kept" }, await probed(oneCall));
    expect(finding).toMatchObject({
      check: "expect",
      message: "parallel_calls is expected to be kept, but it is dropped",
    });
    expect(finding.request.messages[1].tool_calls).toHaveLength(2);
  });

  it("is never met by a template that does not parse", async () => {
    expect(checkExpectations({ system: "rejected" }, await probed("{% if"))).toHaveLength(1);
  });
});

it("documents every key and value", () => {
  const lines = readFileSync(new URL("../../docs/profile.md", import.meta.url), "utf8").split("\n");
  for (const [key, { values = [] }] of Object.entries({ ...PROFILE_KEYS, ...PARSER_KEYS })) {
    expect(lines.find((line) => line.startsWith(`| \`${key}\` `))).toContain(
      values.map((value) => `\`${value}\``).join(", "),
    );
  }
});
