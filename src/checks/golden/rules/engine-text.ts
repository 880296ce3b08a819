import { defineRule } from "../../rule.ts";
import { withModule } from "../../example.ts";

const BARE = { config: { source: "model/chat_template.jinja" } };

export const engineText = defineRule({
  check: "golden",
  id: "engine-text",
  severity: "low",
  since: 1,
  finds: "Goldens whose ids come from an engine whose text is not the template's.",
  why: "The recorded ids and the recorded text are of different prompts.",
  repair: "Make the engine use the pinned template, or name a `tokenizer:` folder.",
  faulty: withModule('() => ({ text: "Hi", ids: [1] })', BARE),
  sound: withModule("() => [1]", BARE),
});
