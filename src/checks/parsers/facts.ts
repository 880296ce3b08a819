import type { Subject } from "../../probe/subject.ts";
import type { PARSER_KEYS } from "./keys.ts";
import { REASONING_PARSER_NAMES, TOOL_PARSER_NAMES, type ParserNames } from "../../servers/parsers/names.ts";
import { reasoningFit } from "./reasoning-fit.ts";
import { toolFit } from "./tool-fit.ts";
import type { Fit } from "./turn.ts";

export const NO_PARSER = "none";

/** Each server's names for the formats that fit, as the profile spells them. */
export function fittingNames<Format extends string>(
  table: Record<Format, ParserNames>,
  fit: Fit<Format> | undefined,
): Record<keyof ParserNames, string> {
  const fitting = (Object.keys(table) as Format[]).filter((format) => fit && !fit(format));
  const names = (server: keyof ParserNames): string =>
    fitting.flatMap((format) => table[format][server]).join(", ") || NO_PARSER;
  return { vllm: names("vllm"), sglang: names("sglang") };
}

export function parserFacts(subject: Subject): Record<keyof typeof PARSER_KEYS, string> {
  const tools = fittingNames(TOOL_PARSER_NAMES, toolFit(subject));
  const reasoning = fittingNames(REASONING_PARSER_NAMES, reasoningFit(subject));
  return {
    vllm_tool_parsers: tools.vllm,
    sglang_tool_parsers: tools.sglang,
    vllm_reasoning_parsers: reasoning.vllm,
    sglang_reasoning_parsers: reasoning.sglang,
  };
}
