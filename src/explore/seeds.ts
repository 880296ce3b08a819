// The ordinary conversations that a search starts from. Every field has text of its own, of several words.
import type { ChatRequest } from "../chat/request.ts";
import { mapMessages, withStringArguments, withTextParts } from "../conversation/messages.ts";
import { callId, objectSchema, reasoningFields, textPart, toolCall, toolDefinition } from "../conversation/builders.ts";
import { GLOBAL_NAMES } from "../jinja/inspect.ts";
import type { JsonObject } from "../jinja/json.ts";
import type { Run, Runner } from "./runner.ts";

const system = { role: "system", content: "Keep each reply short and plain." };
const greeting = { role: "user", content: "Good morning to all of you." };
const reply = { role: "assistant", content: "Tell me what you are after." };
const question = { role: "user", content: "Where has my parcel got to since it left the depot" };

export const TOOL = toolDefinition(
  "track_parcel",
  "Says which town a parcel is in.",
  objectSchema({ label: { type: "string", description: "The code on its label." } }),
);
const OTHER_TOOL = toolDefinition("list_depots", "Names every depot.", { type: "object", properties: {} });
export const CALL = toolCall(callId(1), "track_parcel", { label: "box A17 blue" });
export const DOCUMENT = { title: "Delivery times", text: "Parcels take two days to arrive." };

const call = { role: "assistant", content: "", tool_calls: [CALL] };
const result = { role: "tool", name: "track_parcel", tool_call_id: callId(1), content: "Last seen in Tartu at noon." };
const reasoned = { ...reply, ...reasoningFields("They have not said which one.") };
const pictured = { role: "user", content: [{ type: "image" }, textPart(question.content)] };

const prompt = (messages: JsonObject[], more?: JsonObject): ChatRequest => ({
  messages,
  ...more,
  add_generation_prompt: true,
});

const SEEDS: readonly ChatRequest[] = [
  prompt([system, greeting, reply, question]),
  prompt([question]),
  prompt([system, question, call, result], { tools: [TOOL, OTHER_TOOL] }),
  prompt([greeting, { ...call, content: "I will look that up now." }, result, reasoned, question], {
    tools: [TOOL],
    documents: [DOCUMENT],
  }),
  { messages: [question, reply] },
  prompt([pictured]),
];

const withoutSystem = (request: ChatRequest): ChatRequest => ({
  ...request,
  messages: request.messages.filter(({ role }) => role !== "system"),
});

/** The forms that one template or another insists on. */
const RESPELLINGS: readonly ((request: ChatRequest) => ChatRequest)[] = [
  (request) => request,
  withStringArguments,
  withoutSystem,
  (request) => ({ tools: [TOOL], ...request }),
  withTextParts,
  (request) => withStringArguments(withoutSystem(request)),
  (request) => ({ ...request, messages: request.messages.filter((message) => !message["tool_calls"]) }),
  (request) =>
    mapMessages(request, (message) => (message === result ? { role: "user", content: result.content } : message)),
];

const SUPPLIED = /^(messages|tools|documents|add_generation_prompt|continue_final_message|\w+_token)$/;

/**
 * Each seed in the first form in which the template prints the user's words, or failing that, renders at all.
 * The first is kept as strings too, since an edit may wait for a form that the template itself ignores. */
export function seedRuns(runner: Runner): Run[] {
  const unset = [...runner.flow.inputs].filter((name) => !GLOBAL_NAMES.has(name) && !SUPPLIED.test(name));
  const withVariables = (request: ChatRequest): ChatRequest => ({
    ...request,
    chat_template_kwargs: Object.fromEntries(unset.map((name) => [name, "sample"])),
  });
  const runs = SEEDS.flatMap((seed) => {
    let rendered: Run | undefined;
    for (const respell of [...RESPELLINGS, withVariables]) {
      if (runner.exhausted) break;
      const run = runner.run({ request: respell(seed) });
      if ("refusal" in run.result) continue;
      if (run.result.value.text.includes(question.content)) return seed === SEEDS[0] ? [rendered ?? run, run] : run;
      rendered ??= run;
    }
    return rendered ?? [];
  });
  return [...new Set(runs)];
}
