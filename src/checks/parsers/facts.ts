import type { Subject } from "../../probe/subject.ts";
import { fitsOf, fittingNames } from "./fits.ts";
import type { PARSER_KEYS } from "./keys.ts";

export const listed = (names: readonly string[]): string => names.join(", ") || "none";

export async function parserFacts(subject: Subject): Promise<Record<keyof typeof PARSER_KEYS, string>> {
  const { tool, reasoning } = await fitsOf(subject);
  return {
    vllm_tool_parsers: listed(fittingNames(tool, "vllm")),
    sglang_tool_parsers: listed(fittingNames(tool, "sglang")),
    vllm_reasoning_parsers: listed(fittingNames(reasoning, "vllm")),
    sglang_reasoning_parsers: listed(fittingNames(reasoning, "sglang")),
  };
}
