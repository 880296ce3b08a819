// Records what vLLM's parsers make of each reply: npx tsx scripts/parsers/vllm.js PYTHON
// PYTHON is an interpreter that has vllm and cohere-melody.
import { markersOf } from "../../src/conversation/markers.ts";
import { OWN_PARSER } from "../../src/servers/parsers/names.ts";
import { namesIn } from "../../src/servers/parsers/parser.ts";
import { REASONING_PARSERS } from "../../src/servers/parsers/reasoning-parsers.ts";
import { TOOL_PARSERS } from "../../src/servers/parsers/tool-parsers.ts";
import { execFileSync } from "node:child_process";
import { join } from "node:path";
import { isDeepStrictEqual } from "node:util";
import { readJson } from "../../src/chat/json.ts";
import { DOUBTFUL } from "../../test/parsers/formats.js";
import { writeRows } from "../../test/parsers/recorded.js";
import { everyTemplate } from "./replies.js";

const TABLES = { tool: TOOL_PARSERS, reasoning: REASONING_PARSERS };
const NEEDED = Object.values(TABLES).flatMap((table) => table.flatMap(({ needs = [] }) => needs));
const BLANK = { prompt: "", reply: "", variables: { thinking: true }, tools: [], vocabulary: [] };

/** What a model with this template would have. A parser that reads any JSON is kept to the family with its token. */
function vocabularyOf(template, { prompt, text }) {
  const needed = NEEDED.filter((marker) => marker !== "<|python_tag|>" || template.includes("<|start_header_id|>"));
  return [...new Set([...needed, ...markersOf(prompt + text).filter((marker) => !marker.includes("="))])];
}

/** Parsers with the same result share an entry. One that finds nothing has none. */
function grouped(names, results, found) {
  const groups = new Map();
  for (const [index, name] of names.entries()) {
    const result = JSON.stringify(found(results[index]));
    if (result !== undefined) groups.set(result, [...(groups.get(result) ?? []), name]);
  }
  return [...groups].map(([result, parsers]) => ({ parsers: parsers.join(" "), ...JSON.parse(result) }));
}

function replyJobs(templates, kind, { turnsOf, expected, found }) {
  const jobs = templates.flatMap((entry) =>
    turnsOf(entry).map((turn) => {
      const { name: from, template, responseTemplate } = entry;
      const { prompt, text, variables, tools } = turn;
      const names = responseTemplate
        ? [OWN_PARSER]
        : TABLES[kind].filter(({ format }) => format === turn.format).flatMap((parser) => namesIn("vllm", parser));
      // Cohere's reasoning parser drops a call unless its own tool parser takes it.
      const parsers = names.map((name) => ({ [kind]: name, ...(name.startsWith("cohere") && { tool: name }) }));
      const reply = expected(turn);
      return {
        key: JSON.stringify([{ ...reply, text: text.trim() }, names, responseTemplate]),
        job: {
          prompt,
          reply: text,
          variables,
          tools,
          vocabulary: vocabularyOf(template, turn),
          responseTemplate,
          parsers,
        },
        row: (results) => ({ from, ...reply, results: grouped(names, results, (result) => found(result, turn)) }),
      };
    }),
  );
  return jobs.filter(({ key }, index) => jobs.findIndex((other) => other.key === key) === index);
}

/** Whether each parser works with only the tokens that it is said to need, and with one of them missing. */
function vocabularyJobs() {
  return Object.entries(TABLES).flatMap(([kind, table]) =>
    table.flatMap(({ needs = [], ...parser }) =>
      namesIn("vllm", parser).flatMap((name) =>
        [needs, ...needs.map((gone) => needs.filter((marker) => marker !== gone))].map((vocabulary) => ({
          job: { ...BLANK, vocabulary, parsers: [{ [kind]: name }] },
          row: ([result]) => ({ kind, name, vocabulary, works: "calls" in result }),
        })),
      ),
    ),
  );
}

function responseTemplateJobs() {
  return Object.entries(DOUBTFUL).map(([name, responseTemplate]) => ({
    job: { ...BLANK, responseTemplate, parsers: [{ tool: OWN_PARSER }, { reasoning: OWN_PARSER }] },
    row: ([tool, reasoning]) => ({ name, tool: !tool.refused, reasoning: !reasoning.refused }),
  }));
}

/** `calls` is left out where they are the ones that were written, and `leaks` is the opener left in the content. */
function callsFound({ calls: given, content }, turn) {
  if (!given?.[0]?.name.startsWith(turn.calls[0].name)) return undefined;
  const calls = given.map(({ name, arguments: text }) => ({ name, arguments: readJson(text || "{}") ?? text }));
  const leaks = markersOf(turn.text)
    .slice(0, 1)
    .find((opener) => content.includes(opener));
  return { calls: isDeepStrictEqual(calls, turn.calls) ? undefined : calls, leaks };
}

const templates = everyTemplate();
const files = {
  "vllm-calls": replyJobs(templates, "tool", {
    turnsOf: ({ calls }) => calls,
    expected: ({ text, calls }) => ({ text, calls }),
    found: callsFound,
  }),
  "vllm-reasoning": replyJobs(templates, "reasoning", {
    turnsOf: ({ thoughts }) => thoughts,
    expected: ({ prompt, text, variables, reasoning, answer }) => ({ prompt, text, variables, reasoning, answer }),
    // Some parsers take the calls out as well.
    found: ({ reasoning, content, calls }) =>
      calls && { reasoning, content: content + calls.map(({ name }) => name).join() },
  }),
  "vllm-vocabulary": vocabularyJobs(),
  "vllm-response-templates": responseTemplateJobs(),
};

const input = Object.values(files).flatMap((jobs) => jobs.map(({ job }) => JSON.stringify(job)));
const output = execFileSync(process.argv[2], [join(import.meta.dirname, "vllm_parsers.py")], {
  input: input.join("\n"),
  maxBuffer: Infinity,
});
const [release, ...results] = output
  .toString()
  .trimEnd()
  .split("\n")
  .map((line) => JSON.parse(line));
writeRows("vllm-names", [release]);
for (const [name, jobs] of Object.entries(files)) {
  writeRows(
    name,
    jobs.map(({ row }) => row(results.shift())),
  );
}
