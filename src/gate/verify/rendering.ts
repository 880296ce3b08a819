// llama-server shows its template whether or not it runs it, so its prompts are compared with the template's.
import { unlessRefused } from "../../chat/attempt.ts";
import { promptRequest, type ChatRequest } from "../../chat/request.ts";
import { describeTextDifference, firstDifference } from "../../probe/difference.ts";
import { DATE_VARIABLES } from "../../engines/servers/rewrites.ts";
import type { RunningServer } from "../../engines/servers/llama-server.ts";
import type { JsonObject } from "../../jinja/json.ts";
import { quote } from "../../jinja/visible.ts";
import type { LoadedModel } from "../../model/loaded-model.ts";
import { LLAMA_SERVER } from "../../servers/llama-server/server.ts";
import { ServedModel } from "../../servers/served-model.ts";
import { joined, type Examined } from "./comparison.ts";
import { fieldsOf, isToolName } from "../../conversation/fields.ts";
import { SAMPLES } from "../../conversation/samples.ts";
import { markersOf } from "../../conversation/markers.ts";

const [FIRST = "", REPLY = "", LAST = ""] = fieldsOf(SAMPLES.dialogue).map(({ text }) => text);
const TOOL = fieldsOf(SAMPLES.toolsInDialogue).find(isToolName)?.text ?? "";
const DAY_MS = 86_400_000;
const EXPECTED = "the template's prompt";

/** Free of what builds of the server treat differently: system messages, parts, calls, floats and prefills. */
const CONVERSATIONS: Readonly<Record<string, ChatRequest>> = {
  "a conversation": SAMPLES.dialogue,
  "a request with tools": SAMPLES.toolsInDialogue,
};

/** `model` holds the templates that the server shows. */
export async function examineRendering(
  server: RunningServer,
  model: LoadedModel,
  variables: JsonObject,
): Promise<Examined> {
  const served = new ServedModel(model, LLAMA_SERVER);
  const parts: Examined[] = [];
  for (const [name, probe] of Object.entries(CONVERSATIONS)) {
    const request = DATE_VARIABLES.apply(promptRequest(probe, variables), new Date());
    const answer = await server.render(request);
    if ("error" in answer && answer.error.includes("--jinja")) {
      // Its built-in format may equal the template on the other probes.
      const hint = "Start llama-server with --jinja.";
      return { ...judged(name, "a refusal: the server runs without Jinja, so it does not use the template"), hint };
    }
    parts.push(
      "error" in answer
        ? untold(name, `it gave no prompt (${answer.error})`)
        : examinePrompt(name, answer.texts, possiblePrompts(served, request)),
    );
  }
  return joined(parts);
}

function judged(name: string, actual: string): Examined {
  return { comparisons: [{ kind: "rendering", name, expected: EXPECTED, actual }], unchecked: [] };
}

function untold(name: string, reason: string): Examined {
  return { comparisons: [], unchecked: [`whether the server renders ${name} with the template: ${reason}`] };
}

/** Its flags may set the thinking switch either way, and it has a clock of its own. */
function possiblePrompts(model: ServedModel, request: ChatRequest): string[] {
  const requests = [{}, { enable_thinking: true }, { enable_thinking: false }].map((more) =>
    model.deployed(request, more),
  );
  return [0, -DAY_MS, DAY_MS].flatMap((shift) =>
    requests.flatMap((each) => unlessRefused(() => model.render(each, { now: new Date(Date.now() + shift) })) ?? []),
  );
}

/** Fails only on what neither another build nor its flags could cause. */
function examinePrompt(name: string, texts: readonly [string, ...string[]], possible: readonly string[]): Examined {
  if (texts.some((text) => possible.includes(text))) return judged(name, EXPECTED);
  const [prompt] = texts;
  const faithful = possible.filter((text) => turnsOf(text) !== undefined);
  const [ours] = faithful;
  if (ours === undefined) return untold(name, "the template does not render it here");
  if (!prompt.includes(TOOL) && faithful.every((text) => text.includes(TOOL)))
    return judged(name, "a prompt without the tools");
  const turns = turnsOf(prompt);
  if (turns !== undefined && !faithful.some((text) => sharesMostWords(turnsOf(text) ?? "", turns)))
    return judged(name, `a prompt in another format, ${quote(prompt, 80)}`);
  const nearest = texts.reduce((a, b) => (firstDifference(ours, b) > firstDifference(ours, a) ? b : a));
  return untold(
    name,
    `its Jinja engine or its own variables may explain the difference at ${describeTextDifference(ours, nearest)}`,
  );
}

/** What is written around the assistant's turn, where variables and dates have the least say. */
function turnsOf(prompt: string): string | undefined {
  const [start, end] = [prompt.indexOf(FIRST), prompt.indexOf(REPLY)];
  if (start === -1 || end < start) return undefined;
  const after = prompt.slice(end + REPLY.length);
  // Some templates put the tools before the last question.
  return `${prompt.slice(start + FIRST.length, end)} ${after.includes(TOOL) ? "" : after.split(LAST)[0]}`;
}

function sharesMostWords(ours: string, theirs: string): boolean {
  const markers = markersOf(ours);
  // Most formats name the same roles, so markers tell them apart where there are any.
  const telling = [...new Set(markers.length > 0 ? markers : ours.match(/\p{L}+/gu))];
  return 2 * telling.filter((word) => theirs.includes(word)).length >= telling.length;
}
