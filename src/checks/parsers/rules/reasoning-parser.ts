import { chatml } from "../../example.ts";
import { defineRule } from "../../rule.ts";

const REASONING = chatml({
  content: "{% if m.reasoning_content %}<think>{{ m.reasoning_content }}</think>{% endif %}{{ m.content }}",
});

export const reasoningParser = defineRule({
  check: "expect",
  id: "reasoning-parser",
  severity: "high",
  since: 1,
  finds: "The configured `reasoning_parser` does not separate the reasoning from the answer.",
  why: "Users then see the model's reasoning, or get an empty answer because all of it was taken for reasoning.",
  repair: "Start the server with a parser that fits and name it in `reasoning_parser`, or correct the template.",
  faulty: { template: REASONING, config: { reasoning_parser: "gemma4" } },
  sound: { template: REASONING, config: { reasoning_parser: "qwen3" } },
});
