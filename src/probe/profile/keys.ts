// Locks and `expect:` hold these names and values, so a key may be added but never renamed.
import type { Edition } from "../../edition.ts";

const PLACEMENT = ["own-turn", "folded", "dropped", "rejected"] as const;
const SURVIVAL = ["kept", "dropped", "rejected"] as const;
const FIDELITY = ["kept", "altered", "dropped", "rejected"] as const;
const REASONING = [...SURVIVAL, "not-applicable"] as const;
const EQUIVALENCE = ["same", "different", "rejected", "not-applicable"] as const;
const STABILITY = ["stable", "broken", "not-applicable"] as const;

const KEYS = {
  system: { meaning: "A system message at the start", values: PLACEMENT },
  system_with_tools: { meaning: "A system message when tools are offered", values: PLACEMENT },
  system_in_tool_loop: { meaning: "A system message when a tool result comes last", values: PLACEMENT, since: 2 },
  several_systems: { meaning: "A second system message at the start", values: PLACEMENT },
  late_system: { meaning: "A system message after the first turn", values: PLACEMENT },
  developer: { meaning: "A developer message", values: PLACEMENT },
  unknown_role: { meaning: "A message with an invented role", values: SURVIVAL },
  multi_turn: { meaning: "A long dialogue of user and assistant", values: SURVIVAL },
  consecutive_users: { meaning: "Two user messages in a row", values: SURVIVAL },
  assistant_first: { meaning: "An assistant message before any user message", values: SURVIVAL },

  without_tools: { meaning: "A request that offers no tools", values: SURVIVAL },
  tool_definitions: {
    meaning: "The tools' names and descriptions, at each step of a tool loop",
    values: ["kept", "some-steps", "dropped", "rejected"],
  },
  tool_schemas: {
    meaning: "Nested, nullable and oddly named parameters",
    values: ["whole", "partial", "dropped", "rejected"],
  },
  tool_calls: { meaning: "An assistant's tool call", values: SURVIVAL },
  parallel_calls: { meaning: "Two calls in one message", values: SURVIVAL },
  text_with_calls: { meaning: "Text and a call in one message", values: SURVIVAL },
  earlier_text_with_calls: { meaning: "Text and a call in one message, once a reply has followed", values: SURVIVAL },
  tool_arguments: {
    meaning: "The forms in which a call's arguments arrive unchanged",
    values: ["both", "object", "string", "neither"],
  },
  call_ids: { meaning: "The call ids that are accepted", values: ["any", "restricted", "not-applicable"] },
  tool_results: { meaning: "A tool result", values: FIDELITY },
  result_parts: { meaning: "A tool result as a list of text parts", values: FIDELITY },
  tool_loop: { meaning: "Two rounds of calls and results, a reply and a new question", values: SURVIVAL },
  empty_tool_calls: { meaning: "An empty or null tool_calls, compared with none", values: EQUIVALENCE },

  reasoning_field: { meaning: "The message fields that reasoning is read from, or none", values: undefined },
  reasoning_switch: { meaning: "The variable that turns reasoning on and off, or none", values: undefined },
  reasoning_default: {
    meaning: "The switch's position when a request does not set it",
    values: ["on", "off", "neither", "not-applicable"],
  },
  reasoning_prompt: {
    meaning: "The reasoning block that the generation prompt ends with",
    values: ["open", "closed", "none", "not-applicable"],
  },
  reasoning_last_turn: { meaning: "Reasoning in a final reply", values: REASONING },
  reasoning_with_calls: { meaning: "Reasoning before a call in the current turn", values: REASONING },
  reasoning_text_and_calls: { meaning: "Reasoning, text and a call in one message", values: REASONING },
  reasoning_history: { meaning: "Reasoning from before the latest user message", values: REASONING },

  string_content: { meaning: "Content as a string", values: FIDELITY },
  text_parts: { meaning: "A user's content as a list of text parts", values: FIDELITY },
  other_parts: { meaning: "A system or assistant message as a list of text parts", values: FIDELITY },
  null_content: { meaning: "Null or absent content beside a call, compared with empty", values: EQUIVALENCE },
  outer_whitespace: {
    meaning: "Whitespace around a user's text",
    values: ["kept", "trimmed", "not-applicable"],
    revised: { trimmed: 2 },
  },
  image: { meaning: "An image part", values: FIDELITY },
  audio: { meaning: "An audio part", values: FIDELITY },
  video: { meaning: "A video part", values: FIDELITY },
  documents: { meaning: "The request's documents", values: SURVIVAL },
  prefill: { meaning: "A reply to be continued, ending in a space", values: ["kept", "trimmed", "rejected"] },
  reasoning_prefill: {
    meaning: "The block around reasoning that is to be continued",
    values: ["open", "closed", "rejected", "not-applicable"],
  },

  bos: { meaning: "How often a dialogue holds bos_token", values: ["once", "repeated", "none", "not-applicable"] },
  date: { meaning: "Where a date in the prompt comes from", values: ["clock", "fixed", "none", "not-applicable"] },
  generation_prompt: {
    meaning: "When the assistant's turn is opened after a user message",
    values: ["on-request", "always", "never", "not-applicable"],
  },
  reply_header: {
    meaning: "The generation prompt, compared with what precedes a reply in history",
    values: ["same", "shorter", "longer", "different", "not-applicable"],
  },
  prefix_turns: { meaning: "Whether a prompt starts with the previous turn's", values: STABILITY },
  prefix_tools: { meaning: "Whether prompts extend each other through a tool loop", values: STABILITY },
  prefix_reasoning: {
    meaning: "Whether prompts extend each other through a tool loop with reasoning",
    values: STABILITY,
  },
  prefix_reasoning_off: { meaning: "Whether prompts extend each other with reasoning switched off", values: STABILITY },
  prefix_last_turn: { meaning: "Whether a finished dialogue starts its own continuation", values: STABILITY },

  last_turn: { meaning: "Whether a final reply is terminated", values: ["closed", "open", "not-applicable"] },
  assistant_mask: {
    meaning: "What generation blocks cover",
    values: ["reply-and-stop", "no-stop", "partial", "with-header", "other-messages", "none"],
    revised: { "reply-and-stop": 2 },
  },
} as const;

export type ProfileKey = keyof typeof KEYS;
export type ProfileValue<Key extends ProfileKey> = (typeof KEYS)[Key]["values"] extends readonly (infer Value)[]
  ? Value
  : string;

export interface KeyDefinition {
  readonly meaning: string;
  /** Undefined where the value is a name that the template chooses. */
  readonly values: readonly string[] | undefined;
  /** The edition that added it, or last changed how it is measured. */
  readonly since?: Edition;
  /** Values that some models no longer get, each with the edition that measures more exactly. */
  readonly revised?: Readonly<Record<string, Edition>>;
}

/** In display order. */
export const PROFILE_KEYS: Readonly<Record<string, KeyDefinition>> = KEYS;
