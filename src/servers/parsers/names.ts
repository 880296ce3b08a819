/** A format's names in each server's `--tool-call-parser` or `--reasoning-parser`. */
export interface ParserNames {
  readonly vllm: readonly string[];
  readonly sglang: readonly string[];
}

export const TOOL_PARSER_NAMES = {
  hermes: { vllm: ["hermes"], sglang: ["hermes", "qwen", "qwen25"] },
  bareJson: { vllm: ["llama3_json"], sglang: ["llama3"] },
  mistral: { vllm: ["mistral"], sglang: ["mistral"] },
  functionTags: { vllm: ["qwen3_coder", "qwen3_xml"], sglang: ["qwen3_coder"] },
  pythonic: { vllm: ["pythonic", "llama4_pythonic"], sglang: ["pythonic"] },
  fencedSection: { vllm: ["deepseek_v3"], sglang: ["deepseekv3"] },
  plainSection: { vllm: ["deepseek_v31"], sglang: ["deepseekv31"] },
  keyValueLines: { vllm: ["glm45"], sglang: ["glm45"] },
  keyValueTags: { vllm: ["glm47"], sglang: ["glm47"] },
  channels: { vllm: ["openai"], sglang: ["gpt-oss"] },
  numberedSection: { vllm: ["kimi_k2"], sglang: ["kimi_k2"] },
  bareKeys: { vllm: ["gemma4"], sglang: ["gemma4"] },
} as const satisfies Record<string, ParserNames>;

export const REASONING_PARSER_NAMES = {
  thinkTags: {
    vllm: ["deepseek_r1", "deepseek_v3", "qwen3", "glm45", "kimi_k2"],
    sglang: ["deepseek-r1", "deepseek-v3", "qwen3", "glm45", "kimi_k2"],
  },
  thinkBrackets: { vllm: ["mistral"], sglang: ["mistral"] },
  thoughtChannel: { vllm: ["gemma4"], sglang: ["gemma4"] },
  analysisChannel: { vllm: ["openai_gptoss"], sglang: ["gpt-oss"] },
} as const satisfies Record<string, ParserNames>;

function everyName(formats: Record<string, ParserNames>): readonly string[] {
  return [...new Set(Object.values(formats).flatMap(({ vllm, sglang }) => [...vllm, ...sglang]))].toSorted();
}

/** What `tool_parser:` accepts: either server's spelling. */
export const TOOL_PARSERS = everyName(TOOL_PARSER_NAMES);

/** What `reasoning_parser:` accepts: either server's spelling. */
export const REASONING_PARSERS = everyName(REASONING_PARSER_NAMES);
