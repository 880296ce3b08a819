import type { REASONING_PARSER_NAMES } from "./names.ts";

export interface ReasoningFormat {
  readonly open: string;
  readonly close: string;
  /** `close` ends other things as well, so alone it says nothing about reasoning. */
  readonly sharedClose?: true;
}

export const REASONING_FORMATS: Record<keyof typeof REASONING_PARSER_NAMES, ReasoningFormat> = {
  thinkTags: { open: "<think>", close: "</think>" },
  thinkBrackets: { open: "[THINK]", close: "[/THINK]" },
  thoughtChannel: { open: "<|channel>thought\n", close: "<channel|>" },
  analysisChannel: { open: "<|channel|>analysis<|message|>", close: "<|end|>", sharedClose: true },
};

/** What a server returns as reasoning, and what it goes on to read as the answer. The opener may be in the prompt. */
export function splitReasoning(
  reply: string,
  format: ReasoningFormat,
): { reasoning: string; rest: string } | undefined {
  const open = reply.indexOf(format.open);
  if (open === -1 && format.sharedClose) return undefined;
  const start = open === -1 ? 0 : open + format.open.length;
  const close = reply.indexOf(format.close, start);
  if (close === -1) return undefined;
  return { reasoning: reply.slice(start, close).trim(), rest: reply.slice(close + format.close.length) };
}

/** A server's tool-call parser sees only what its reasoning parser leaves. */
export function withoutReasoning(reply: string): string {
  const splits = Object.values(REASONING_FORMATS).map((format) => splitReasoning(reply, format));
  return splits.find((split) => split !== undefined)?.rest ?? reply;
}
