// The ordinary conversations that a search starts from. Every field has text of its own, of several words.
import {
  asking,
  described,
  objectSchema,
  reasoningFields,
  textPart,
  toolDefinition,
  user,
} from "../conversation/builders.ts";
import {
  CALL,
  DOCUMENT,
  FOLLOW_UP,
  QUESTION,
  REPLY,
  RESULT,
  SAMPLES,
  SYSTEM,
  THOUGHT,
  TOOL,
  withTools,
} from "../conversation/samples.ts";
import type { ChatRequest } from "../chat/request.ts";
import { mapMessages } from "../conversation/messages.ts";
import type { JsonObject } from "../jinja/json.ts";
import type { Run, Runner } from "./runner.ts";
import { spellingsOf } from "../probe/dialect.ts";
import { isFreeVariable } from "./flow/taint.ts";

const { plain, systemResult } = SAMPLES;
const asked = QUESTION["content"] as string;
const fare = described("string", "Class of travel", { enum: ["saver", "flexible"] });
const TOOLS = [TOOL, toolDefinition("pick_fare", "Chooses a fare.", objectSchema({ fare }))];

/** `strip("</answer>")` takes letters off the end of a text, which is a fault and no trigger. A full stop keeps them. */
const stopped = (message: JsonObject): JsonObject => ({ ...message, content: `${message["content"] as string}.` });
const reply = stopped(REPLY);

const SEEDS: readonly ChatRequest[] = [
  asking(stopped(SYSTEM), stopped(FOLLOW_UP), reply, QUESTION),
  plain,
  withTools(systemResult, TOOLS),
  {
    ...withTools(
      asking(
        FOLLOW_UP,
        { ...CALL, content: "Let me look it up." },
        RESULT,
        { ...reply, ...reasoningFields(THOUGHT) },
        QUESTION,
      ),
      [TOOL],
    ),
    documents: [DOCUMENT],
  },
  { messages: [QUESTION, reply] },
  asking(user([{ type: "image" }, textPart(asked)])),
];

const without = (request: ChatRequest, gone: (message: JsonObject) => unknown): ChatRequest => ({
  ...request,
  messages: request.messages.filter((message) => !gone(message)),
});

/** A seed in each dialect, and then with less of what some templates refuse. */
function* formsOf(seed: ChatRequest): Iterable<ChatRequest> {
  yield* spellingsOf(seed);
  yield* spellingsOf(without(seed, ({ role }) => role === "system"));
  yield { tools: [TOOL], ...seed };
  yield without(seed, ({ tool_calls: calls }) => calls);
  yield mapMessages(seed, (message) => (message === RESULT ? user(RESULT["content"] ?? "") : message));
}

/**
 * Each seed in the first form in which the template prints the user's words, or failing that, renders at all.
 * The first is kept as strings too, since an edit may wait for a form that the template itself ignores. */
export function seedRuns(runner: Runner): Run[] {
  const unset = [...runner.flow.graph.inputs].filter(isFreeVariable);
  const withVariables = (request: ChatRequest): ChatRequest => ({
    ...request,
    chat_template_kwargs: Object.fromEntries(unset.map((name) => [name, "sample"])),
  });
  const runs = SEEDS.flatMap((seed) => {
    let rendered: Run | undefined;
    for (const request of [...formsOf(seed), withVariables(seed)]) {
      if (runner.exhausted) break;
      const run = runner.run({ request });
      if ("refusal" in run.result) continue;
      if (run.result.value.text.includes(asked)) return seed === SEEDS[0] ? [rendered ?? run, run] : run;
      rendered ??= run;
    }
    return rendered ?? [];
  });
  return [...new Set(runs)];
}
