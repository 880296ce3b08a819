/** The servers whose parsers are chosen by name. llama-server derives its own from the template. */
export type NamingServer = "vllm" | "sglang";

/** One behaviour, and the names under which each server offers it in `--tool-call-parser` or `--reasoning-parser`. */
export interface Parser {
  readonly vllm: readonly string[];
  readonly sglang: readonly string[];
  /** vLLM's names for other families, whose parsers behave alike. They are accepted, but not offered. */
  readonly variants?: readonly string[];
  /** vLLM refuses the parser unless each of these is a token of the vocabulary. */
  readonly needs?: readonly string[];
  /** Of a reasoning parser: vLLM's names of the tool parsers that it was made to go with. */
  readonly partners?: readonly string[];
  /** Of a tool parser: llama-server, which derives its own from the template, was seen to read a call in this format. */
  readonly derived?: true;
  /** What a user of the parser must know even where it fits. */
  readonly caveat?: string;
}

export function namesIn(server: NamingServer, parser: Parser): readonly string[] {
  return server === "vllm" ? [...parser.vllm, ...(parser.variants ?? [])] : parser.sglang;
}

export function arePartners(tool: Parser, { partners = [] }: Parser): boolean {
  return partners.some((name) => tool.vllm.includes(name));
}
