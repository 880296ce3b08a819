import { byteLevelJson } from "../model/tiny-tokenizers.js";
import { folderWith } from "../contract/models.js";
import { chatml } from "../../src/checks/example.ts";
import { asking, assistant, textPart, toolCall, toolResult, user } from "../../src/conversation/builders.ts";
import { workspace } from "../support/fleet.js";

const CALLS = "{% for c in m.tool_calls or [] %}{{ c.function.name }}{{ c.function.arguments | tojson }}{% endfor %}";
const TOOLS = "{% if tools %}{{ tools | tojson }}{% endif %}";

/** Takes content only as a string, and arguments only as an object. */
export const NARROW = chatml({ start: TOOLS, content: `{{ '' + m.content }}${CALLS}` });

/** Loops over a user's parts, which makes vLLM wrap every string, and prints a system message as it comes. */
export const HALF_PARTS = chatml({
  start: TOOLS,
  content: `{% if m.content is string or m.role == 'system' %}{{ m.content }}{% else %}{% for p in m.content %}{{ p.text }}{% endfor %}{% endif %}${CALLS}`,
});

export const inParts = (...texts) => user(texts.map(textPart));

/** A round of tool use as an agent client posts it. */
export function agentBody(args = '{"path": "a.txt"}') {
  const reply = assistant(null, { tool_calls: [toolCall("call00001", "read", args)] });
  const { messages } = asking(inParts("Read", "it"), reply, toolResult("call00001", "read", "Done"));
  return { model: "m", messages };
}

/** A folder for a fleet, and a ChatML model with this template. */
export function withTemplate(template, modelFiles = {}) {
  const space = workspace();
  return {
    ...space,
    model: folderWith(template, { "tokenizer.json": byteLevelJson(), ...modelFiles }),
    config: space.path("chatgate.yaml"),
  };
}
