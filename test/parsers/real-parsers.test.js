import { toolsFor } from "../../src/checks/parsers/call-turns.ts";
import { lossOfReasoning } from "../../src/checks/parsers/reasoning-fit.ts";
import { lossOfCalls } from "../../src/checks/parsers/tool-fit.ts";
import { functionOf } from "../../src/conversation/messages.ts";
import { TOOL_CALL } from "../../src/conversation/samples.ts";
import { derivedParserFails } from "../../src/servers/parsers/llama-server.ts";
import { namesIn } from "../../src/servers/parsers/parser.ts";
import { REASONING_PARSERS } from "../../src/servers/parsers/reasoning-parsers.ts";
import { ownParsers } from "../../src/servers/parsers/response-template/parsers.ts";
import { TOOL_PARSERS } from "../../src/servers/parsers/tool-parsers.ts";
import { describe, expect, it } from "vitest";
import { DESCRIBED, DOUBTFUL } from "./formats.js";
import { recordedRows } from "./recorded.js";

const TABLES = { tool: TOOL_PARSERS, reasoning: REASONING_PARSERS };
const byName = (table) => table.flatMap((parser) => namesIn("vllm", parser).map((name) => [name, parser]));
const resultOf = ({ results }, name) => results.find(({ parsers }) => parsers.split(" ").includes(name));
const isDescribed = ({ from }) => Object.hasOwn(DESCRIBED, from);

/** Parsers for `<function=…>` drop this format's arguments, which does no harm to a call that has none. */
const READ_BY_ACCIDENT = "<function=find_train>{}</function><|eom_id|>";

const KINDS = {
  tool: {
    rows: recordedRows("vllm-calls"),
    ours: (row, { read }) => lossOfCalls(row.calls, read({ text: row.text, tools: toolsFor(row.calls) })),
    real: (row, found) => found?.leaks ?? lossOfCalls(row.calls, found ? (found.calls ?? row.calls) : []),
  },
  reasoning: {
    rows: recordedRows("vllm-reasoning"),
    ours: (row, { read }) => lossOfReasoning(row, read(row)),
    real: (row, split) => (split ? lossOfReasoning(row, split) : "fails"),
  },
};

describe.each(Object.entries(KINDS))("vLLM's %s parser", (kind, { rows, ours, real }) => {
  /** The replies that only one of the two readings gets back whole. */
  const disagreements = (name, tried, parserOf) =>
    tried
      .map((row) => ({
        ...row,
        results: resultOf(row, name),
        ours: ours(row, parserOf(row)),
        real: real(row, resultOf(row, name)),
      }))
      .filter((row) => (row.ours === undefined) !== (row.real === undefined))
      .filter(({ text }) => text !== READ_BY_ACCIDENT);

  it.each(byName(TABLES[kind]))("%s reads back the same replies as our reading of it", (name, parser) => {
    const tried = rows.filter((row) => !isDescribed(row) && (kind === "tool" || resultOf(row, name)));
    expect(tried.some((row) => real(row, resultOf(row, name)) === undefined)).toBe(true);
    expect(disagreements(name, tried, () => parser)).toEqual([]);
  });

  it("hf reads back the same replies as our reading of the response_template", () => {
    const tried = rows.filter(isDescribed);
    expect(new Set(tried.map((row) => real(row, resultOf(row, "hf")) === undefined))).toEqual(new Set([true, false]));
    expect(disagreements("hf", tried, ({ from }) => ownParsers(DESCRIBED[from].responseTemplate)[kind])).toEqual([]);
  });

  it("exists under each name that we know, and needs the tokens that we say", () => {
    const [release] = recordedRows("vllm-names");
    const parsers = new Map(byName(TABLES[kind]));
    expect(release[kind]).toEqual(expect.arrayContaining([...parsers.keys()]));
    const starts = recordedRows("vllm-vocabulary").filter((row) => row.kind === kind);
    expect(new Set(starts.map(({ name }) => name))).toEqual(new Set(parsers.keys()));
    const hasNeeds = ({ name, vocabulary }) =>
      (parsers.get(name).needs ?? []).every((token) => vocabulary.includes(token));
    expect(starts.filter((row) => row.works !== hasNeeds(row))).toEqual([]);
  });
});

it.each(recordedRows("vllm-response-templates"))("accepts the response_template $name as vLLM does", (row) => {
  const { tool, reasoning } = ownParsers(DOUBTFUL[row.name]);
  expect({ name: row.name, tool: typeof tool !== "string", reasoning: typeof reasoning !== "string" }).toEqual(row);
});

describe("llama-server's derived parser", () => {
  const rows = recordedRows("llama-server-calls");

  it("fails on each reply that we say it fails on", () => {
    const failing = rows.filter(({ text }) => derivedParserFails(text));
    expect(new Set(failing.map(({ result }) => result.status))).toEqual(new Set([500]));
  });

  const simplest = rows.filter(({ from }, index) => rows[index - 1]?.from !== from);
  const calls = [functionOf(TOOL_CALL)];
  it.each(byName(TOOL_PARSERS.filter(({ derived }) => derived)))("reads a call in the format of %s", (_, { read }) => {
    const inFormat = simplest.filter(({ text }) => !lossOfCalls(calls, read({ text, tools: toolsFor(calls) })));
    expect(new Set(inFormat.map(({ result }) => result))).toEqual(new Set(["whole"]));
  });
});
