import type { Parser } from "./parser.ts";
import { blockState, REASONING_FORMATS as FORMATS, splitAtClose, type ReasoningFormat } from "./reasoning-formats.ts";
import type { ReasoningReader, Reply } from "./reply.ts";
import { COHERE_CAVEAT } from "./tool-parsers.ts";

export interface ReasoningParser extends Parser {
  readonly read: ReasoningReader;
  readonly format?: ReasoningFormat;
  /** The start of a call in the syntax that it was made for. It ends reasoning that the model has not closed. */
  readonly callOpener?: string;
  /** It works only where this opens the assistant's turn. */
  readonly header?: string;
}

/**
 * What a parser takes the start of a reply for. Parsers that share their markers differ in this.
 * - `reasoning`: whether an opener comes or not.
 * - `answer`: until an opener comes.
 * - `unread`: the whole reply is the answer, markers and all.
 */
type Start = (reply: Reply, format: ReasoningFormat) => "reasoning" | "answer" | "unread";

const switchesOf = ({ variables }: Reply): unknown[] =>
  [variables["thinking"], variables["enable_thinking"]].filter((value) => value != null);
const switchedOn = (reply: Reply): boolean => switchesOf(reply).some(Boolean);
const switchedOff = (reply: Reply): boolean => switchesOf(reply).length > 0 && !switchedOn(reply);

const always: Start = () => "reasoning";
const atOpener: Start = () => "answer";
const onlyIfOn: Start = (reply) => (switchedOn(reply) ? "reasoning" : "unread");
const unlessOff: Start = (reply) => (switchedOff(reply) ? "unread" : "reasoning");
const unlessOffOrOpener: Start = (reply) => (switchedOff(reply) ? "answer" : "reasoning");
const unlessDisabled: Start = ({ variables }) => (variables["enable_thinking"] === false ? "unread" : "reasoning");
/** These parsers look at the prompt only where they can find the start of the turn. */
const unlessClosed: Start = ({ prompt }, format) =>
  prompt.includes("<|im_start|>") && blockState(prompt, format) === "closed" ? "answer" : "reasoning";
const ifOpened: Start = ({ prompt }, format) => (blockState(prompt, format) === "open" ? "reasoning" : "answer");
const unlessDisabledOrClosed: Start = (reply, format) =>
  unlessDisabled(reply, format) === "unread" ? "unread" : unlessClosed(reply, format);

function reading(format: ReasoningFormat, start: Start, callOpener?: string) {
  const read: ReasoningReader = (reply) => {
    const { text } = reply;
    const from = { reasoning: 0, answer: text.indexOf(format.open), unread: -1 }[start(reply, format)];
    if (from === -1) return { reasoning: "", content: text };
    const { reasoning, content } = splitAtClose(text.slice(from), format, callOpener);
    return { reasoning, content: text.slice(0, from) + content };
  };
  return { read, format, ...(callOpener !== undefined && { callOpener }) };
}

const { thinkTags } = FORMATS;
const THINK_TOKENS = [thinkTags.open, thinkTags.close];

/** Of those that fit a template, the best is the partner of its tool parser, or else the first. */
export const REASONING_PARSERS: readonly ReasoningParser[] = [
  {
    vllm: ["deepseek_r1"],
    sglang: ["deepseek-r1"],
    variants: ["ernie45"],
    ...reading(thinkTags, always),
    needs: THINK_TOKENS,
    partners: ["deepseek_v3"],
  },
  {
    vllm: ["deepseek_v3"],
    sglang: ["deepseek-v3"],
    ...reading(thinkTags, onlyIfOn),
    needs: THINK_TOKENS,
    partners: ["deepseek_v31", "deepseek_v32"],
  },
  {
    vllm: ["qwen3"],
    sglang: ["qwen3"],
    variants: ["nemotron_v3", "mimo", "granite_thinking_parser"],
    ...reading(thinkTags, unlessDisabledOrClosed, "<tool_call>"),
    partners: ["hermes", "qwen3_coder"],
  },
  {
    vllm: ["glm45"],
    sglang: ["glm45"],
    variants: ["glm47", "ling3"],
    ...reading(thinkTags, unlessOff, "<tool_call>"),
    partners: ["glm45"],
  },
  { vllm: [], sglang: [], variants: ["step3p5"], ...reading(thinkTags, unlessClosed, "<tool_call>") },
  { vllm: [], sglang: [], variants: ["holo2"], ...reading(thinkTags, unlessOff), needs: THINK_TOKENS },
  {
    vllm: ["kimi_k2"],
    sglang: ["kimi_k2"],
    ...reading(thinkTags, unlessOff, "<|tool_calls_section_begin|>"),
    partners: ["kimi_k2"],
  },
  {
    vllm: ["deepseek_v4"],
    sglang: ["deepseek-v4"],
    ...reading(thinkTags, unlessOffOrOpener, "<｜DSML｜tool_calls>"),
    partners: ["deepseek_v4"],
  },
  {
    vllm: ["minimax_m2"],
    sglang: ["minimax"],
    ...reading(thinkTags, always, "<minimax:tool_call>"),
    partners: ["minimax_m2"],
  },
  {
    vllm: ["poolside_v1"],
    sglang: ["poolside_v1"],
    ...reading(thinkTags, onlyIfOn),
    needs: [...THINK_TOKENS, "<assistant>"],
    header: "<assistant>",
    partners: ["poolside_v1"],
  },
  { vllm: ["seed_oss"], sglang: [], ...reading(FORMATS.prefixedTags, unlessDisabled, "<seed:tool_call>") },
  {
    vllm: ["mistral"],
    sglang: ["mistral"],
    ...reading(FORMATS.thinkBrackets, atOpener, "[TOOL_CALLS]"),
    needs: ["[TOOL_CALLS]"],
  },
  { vllm: ["gemma4"], sglang: ["gemma4"], ...reading(FORMATS.thoughtChannel, ifOpened, "<|tool_call>") },
  { vllm: ["openai_gptoss"], sglang: ["gpt-oss"], ...reading(FORMATS.analysisChannel, atOpener) },
  { vllm: ["muse_glimmer"], sglang: [], variants: ["muse", "musespark1x"], ...reading(FORMATS.selfMessage, atOpener) },
  { vllm: ["granite"], sglang: [], ...reading(FORMATS.thoughtProcess, atOpener) },
  {
    vllm: ["cohere_command3"],
    sglang: [],
    ...reading(FORMATS.thinkingTokens, atOpener, "<|START_ACTION|>"),
    partners: ["cohere_command3"],
    caveat: COHERE_CAVEAT,
  },
  {
    vllm: ["cohere_command4"],
    sglang: ["cohere_command4"],
    ...reading(FORMATS.thinkingTokens, always, "<|START_ACTION|>"),
    partners: ["cohere_command4"],
    caveat: COHERE_CAVEAT,
  },
];
