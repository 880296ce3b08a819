import { namesIn, type Parser } from "./parser.ts";
import { REASONING_PARSERS } from "./reasoning-parsers.ts";
import { TOOL_PARSERS } from "./tool-parsers.ts";

/** vLLM's name, in both flags, for the parser that follows the model's own `response_template`. */
export const OWN_PARSER = "hf";
export const OWN_NAMES: Parser = { vllm: [OWN_PARSER], sglang: [] };

function everyName(parsers: readonly Parser[]): readonly string[] {
  const names = parsers.flatMap((parser) => [...namesIn("vllm", parser), ...namesIn("sglang", parser)]);
  return [...new Set([...names, OWN_PARSER])].toSorted();
}

/** What `tool_parser:` accepts: either server's spelling. */
export const TOOL_PARSER_NAMES = everyName(TOOL_PARSERS);

/** What `reasoning_parser:` accepts: either server's spelling. */
export const REASONING_PARSER_NAMES = everyName(REASONING_PARSERS);
