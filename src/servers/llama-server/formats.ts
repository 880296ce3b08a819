// The server has code of its own for some formats, and recognises each by pieces of the template's text.
import { Joined, type DraftText } from "../draft.ts";
import type { Finish } from "../server.ts";
import { withResultsInCalls } from "./merged-results.ts";
import { hasRole, isParts, partOf, type Shaped } from "./messages.ts";
import type { Grammar } from "./grammar.ts";
import { THINK, type ReasoningMarkers } from "./reasoning.ts";

export interface Format {
  /** It has all of these and none of `lacks`. */
  readonly has: readonly string[];
  readonly lacks?: readonly string[];
  /** What it writes before a prefill, whatever the template would. */
  readonly header: (prompt: string) => string;
  /** Without these, thinking is off and a prefill's reasoning is dropped. */
  readonly reasoning?: ReasoningMarkers;
  /** The default is `json`. */
  readonly grammar?: Grammar;
  readonly ignoresReplySchema?: true;
  readonly adjust?: (messages: readonly Shaped[]) => readonly Shaped[];
  readonly finish?: (prompt: string, generationPrompt: boolean) => Finish;
}

/** The one format in which `developer` stays a role of its own. */
export const CHANNEL = "<|channel|>";

const CHAT_ML: Omit<Format, "has"> = {
  header: () => "<|im_start|>assistant\n",
  reasoning: THINK,
  ignoresReplySchema: true,
  grammar: "references",
};

const modelTurn = (prompt: string): string => (prompt.endsWith("<turn|>\n") ? "<|turn>model\n" : "");
const TURNS: Format = {
  has: ["'<|tool_call>call:'"],
  header: modelTurn,
  grammar: "references",
  reasoning: { open: "<|channel>thought\n", close: "<channel|>" },
  finish: (prompt, generationPrompt) => (generationPrompt ? { ending: modelTurn(prompt) } : {}),
};

/** The first that fits is used. */
const FORMATS: readonly Format[] = [
  {
    has: ["[SYSTEM_PROMPT]", "[TOOL_CALLS]", "[ARGS]"],
    lacks: ["[CALL_ID]"],
    header: () => "",
    reasoning: { open: "[THINK]", close: "[/THINK]" },
    adjust: (messages) => messages.map(withThinkingPart),
  },
  {
    has: [CHANNEL],
    header: () => "<|start|>assistant",
    reasoning: {
      open: "<|channel|>analysis<|message|>",
      close: "<|end|><|start|>assistant<|channel|>final<|message|>",
    },
    adjust: (messages) => messages.map(withThinkingField),
    finish: (prompt, generationPrompt) => (generationPrompt ? {} : replacingLast(prompt, "<|return|>", "<|end|>")),
  },
  {
    has: [">>>all", ">>>${recipient}"],
    ignoresReplySchema: true,
    header: () => "<|start_header_id|>assistant<|end_header_id|>\n\n>>>all\n",
  },
  {
    has: ["<|tool_calls_section_begin|>", "<|tool_call_begin|>"],
    ignoresReplySchema: true,
    header: () => "<|im_assistant|>assistant<|im_middle|>",
    reasoning: THINK,
  },
  { ...CHAT_ML, has: ["<|tool_list_start|>", "<|tool_list_end|>"] },
  { ...CHAT_ML, has: ["List of tools: ["], lacks: ["<|tool_list_start|>"] },
  {
    has: ["<|role_sep|>", "<|message_sep|>"],
    lacks: ["<|function_call|>"],
    ignoresReplySchema: true,
    header: () => "assistant<|role_sep|>\n",
  },
  {
    has: ["dsml_token", "function_calls", "DSML"],
    header: () => "<｜Assistant｜>",
    reasoning: THINK,
    grammar: "tagged",
  },
  { ...TURNS, lacks: ["{#- OpenAI Chat Completions:"], adjust: withResultsInCalls },
  TURNS,
];

export function formatOf(source: string): Format | undefined {
  const holds = (text: string): boolean => source.includes(text);
  return FORMATS.find(({ has, lacks = [] }) => has.every(holds) && !lacks.some(holds));
}

function withThinkingPart(message: Shaped): Shaped {
  if (!hasRole(message, "system") && !hasRole(message, "assistant")) return message;
  const { content = "", reasoning_content: thinking } = message;
  const parts = isParts(content) ? content : [partOf(content)];
  return {
    ...message,
    content: thinking ? [{ type: "thinking", thinking }, ...parts] : parts,
    reasoning_content: undefined,
  };
}

/** The text beside a call is lost. */
function withThinkingField(message: Shaped): Shaped {
  const { content, reasoning_content: thinking, tool_calls: calls } = message;
  return thinking ? { ...message, thinking, content: calls ? undefined : content } : message;
}

function replacingLast(prompt: string, old: string, replacement: DraftText): Finish {
  const end = prompt.lastIndexOf(old);
  return end === -1 ? {} : { end, ending: new Joined([replacement, prompt.slice(end + old.length)]) };
}
