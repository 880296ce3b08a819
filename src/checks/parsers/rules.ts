import { reasoningParser } from "./rules/reasoning-parser.ts";
import { toolParser } from "./rules/tool-parser.ts";

export const PARSER_RULES = [toolParser, reasoningParser];
