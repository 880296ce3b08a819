import type { Split } from "./reply.ts";

/** How a model marks its reasoning. */
export interface ReasoningFormat {
  readonly open: string;
  readonly close: string;
  /** `close` ends other things as well, so alone it says nothing about reasoning. */
  readonly sharedClose?: true;
  /** The markers are words that the system prompt asks for. */
  readonly prose?: true;
}

export const REASONING_FORMATS = {
  thinkTags: { open: "<think>", close: "</think>" },
  prefixedTags: { open: "<seed:think>", close: "</seed:think>" },
  thinkBrackets: { open: "[THINK]", close: "[/THINK]" },
  thinkingTokens: { open: "<|START_THINKING|>", close: "<|END_THINKING|>" },
  thoughtChannel: { open: "<|channel>thought\n", close: "<channel|>" },
  analysisChannel: { open: "<|channel|>analysis<|message|>", close: "<|end|>", sharedClose: true },
  selfMessage: { open: " to=self<|message|>", close: "<|eom|>", sharedClose: true },
  thoughtProcess: { open: "Here is my thought process:", close: "Here is my response:", prose: true },
} as const satisfies Record<string, ReasoningFormat>;

export const EVERY_REASONING_FORMAT: readonly ReasoningFormat[] = Object.values(REASONING_FORMATS);

/** Where the end of a prompt leaves the model: inside a block of reasoning, after one, or before any. */
export function blockState(prompt: string, { open, close, sharedClose }: ReasoningFormat): "open" | "closed" | "none" {
  const [opened, closed] = [prompt.lastIndexOf(open), prompt.lastIndexOf(close)];
  if (opened === -1 && (closed === -1 || sharedClose)) return "none";
  return opened > closed ? "open" : "closed";
}

/** Takes `text` for reasoning up to the first of `close` and `callOpener`, or to its end. */
export function splitAtClose(text: string, { open, close }: ReasoningFormat, callOpener?: string): Split {
  const ends = [close, callOpener].map((end) => (end === undefined ? -1 : text.indexOf(end)));
  const end = Math.min(text.length, ...ends.filter((index) => index !== -1));
  const content = text.slice(text.startsWith(close, end) ? end + close.length : end);
  return { reasoning: text.slice(0, end).replace(open, ""), content };
}

/** A server's tool-call parser sees only what its reasoning parser leaves. */
export function withoutReasoning(text: string): string {
  const format = EVERY_REASONING_FORMAT.find(
    ({ open, close, sharedClose }) => text.includes(close) && (!sharedClose || text.includes(open)),
  );
  return format ? splitAtClose(text, format).content : text;
}
