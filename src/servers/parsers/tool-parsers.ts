import type { Parser } from "./parser.ts";
import type { CallReader } from "./reply.ts";
import { TOOL_FORMATS as FORMATS } from "./tool-formats.ts";

export interface ToolParser extends Parser {
  readonly read: CallReader;
  /** How a prompt tells the model to write this format. */
  readonly taught?: RegExp;
}

const SECTION_TOKENS = ["<｜tool▁calls▁begin｜>", "<｜tool▁calls▁end｜>"];

export const COHERE_CAVEAT = "vLLM needs the cohere-melody package for it";

/** Of those that fit a template, the first is the best. */
export const TOOL_PARSERS: readonly ToolParser[] = [
  {
    vllm: ["hermes"],
    sglang: ["hermes", "qwen", "qwen25"],
    variants: ["qwen3_json", "granite4", "ernie45"],
    read: FORMATS.taggedJson,
    derived: true,
    taught: /<tool_call>\s*\{+"name"/,
  },
  {
    vllm: ["llama3_json"],
    sglang: ["llama3"],
    variants: ["llama4_json"],
    read: FORMATS.bareJson,
    derived: true,
    needs: ["<|python_tag|>"],
  },
  { vllm: ["mistral"], sglang: ["mistral"], read: FORMATS.bracketed, derived: true, needs: ["[TOOL_CALLS]"] },
  {
    vllm: ["qwen3_coder", "qwen3_xml"],
    sglang: ["qwen3_coder"],
    variants: ["step3p5"],
    read: FORMATS.functionTags,
    derived: true,
  },
  { vllm: ["seed_oss"], sglang: [], read: FORMATS.prefixedFunctionTags, derived: true },
  { vllm: ["pythonic"], sglang: ["pythonic"], read: FORMATS.pythonList },
  { vllm: ["llama4_pythonic"], sglang: [], read: FORMATS.framedPythonList },
  {
    vllm: ["lfm2"],
    sglang: ["lfm2"],
    read: FORMATS.markedPythonList,
    needs: ["<|tool_call_start|>", "<|tool_call_end|>"],
  },
  { vllm: ["olmo3"], sglang: [], read: FORMATS.pythonLines },
  { vllm: ["deepseek_v3"], sglang: ["deepseekv3"], read: FORMATS.fencedSection, needs: SECTION_TOKENS },
  { vllm: ["deepseek_v31"], sglang: ["deepseekv31"], read: FORMATS.plainSection, derived: true, needs: SECTION_TOKENS },
  { vllm: ["deepseek_v32"], sglang: ["deepseekv32"], read: FORMATS.markedFunctionCalls, derived: true },
  { vllm: ["deepseek_v4"], sglang: ["deepseekv4"], read: FORMATS.markedToolCalls },
  { vllm: [], sglang: ["glm45"], read: FORMATS.keyValueLines },
  { vllm: ["glm45", "glm47"], sglang: ["glm47"], variants: ["ling3"], read: FORMATS.keyValueTags, derived: true },
  { vllm: ["poolside_v1"], sglang: ["poolside_v1"], read: FORMATS.keyValueLiterals },
  { vllm: ["openai"], sglang: ["gpt-oss"], read: FORMATS.channels },
  { vllm: ["kimi_k2"], sglang: ["kimi_k2"], read: FORMATS.numberedSection, derived: true },
  {
    vllm: ["gemma4"],
    sglang: ["gemma4"],
    read: FORMATS.bareKeys,
    derived: true,
    caveat: "vLLM returns a number or a boolean as a string unless the tool's schema declares its type, at every depth",
  },
  { vllm: ["minimax_m2"], sglang: ["minimax-m2"], read: FORMATS.invocations, derived: true },
  {
    vllm: ["muse_glimmer"],
    sglang: ["muse"],
    variants: ["muse", "musespark1x"],
    read: FORMATS.prefixedInvocations,
    caveat: 'vLLM ignores the tool\'s schema, so a string such as "7400" comes back as a number',
  },
  {
    vllm: ["granite"],
    sglang: [],
    read: FORMATS.markedList,
    derived: true,
    taught: /<\|tool_call\|> followed by a JSON list/,
  },
  { vllm: ["apertus"], sglang: ["apertus2509"], read: FORMATS.keyedList, derived: true },
  { vllm: ["gigachat3"], sglang: ["gigachat3"], read: FORMATS.functionCall },
  { vllm: ["cohere_command3"], sglang: [], read: FORMATS.actionList, caveat: COHERE_CAVEAT },
  { vllm: ["cohere_command4"], sglang: ["cohere_command4"], read: FORMATS.actionList, caveat: COHERE_CAVEAT },
  { vllm: ["jamba"], sglang: [], read: FORMATS.taggedList, needs: ["<tool_calls>", "</tool_calls>"] },
  { vllm: ["hunyuan_a13b"], sglang: [], read: FORMATS.taggedList },
  { vllm: ["internlm"], sglang: ["interns1"], read: FORMATS.pluginAction, derived: true },
  { vllm: ["longcat"], sglang: [], read: FORMATS.longTaggedJson, derived: true },
  { vllm: ["phi4_mini_json"], sglang: [], read: FORMATS.wordedList, derived: true, taught: /functools\[/ },
  { vllm: ["xlam"], sglang: [], read: FORMATS.bareList },
];
