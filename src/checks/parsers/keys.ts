const key = (meaning: string) => ({ meaning, values: undefined, since: 2 }) as const;

/** Each value is the names that fit, separated by commas, or `none`. */
export const PARSER_KEYS = {
  vllm_tool_parsers: key("The vLLM tool-call parsers that read this template's calls back"),
  sglang_tool_parsers: key("The SGLang tool-call parsers that read this template's calls back"),
  vllm_reasoning_parsers: key("The vLLM reasoning parsers that find this template's reasoning"),
  sglang_reasoning_parsers: key("The SGLang reasoning parsers that find this template's reasoning"),
} as const;
