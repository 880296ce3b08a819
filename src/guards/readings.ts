// What some server could make of a request, for guards that are not told which one it goes to.
import type { ChatRequest } from "../chat/request.ts";
import { withObjectArguments } from "../conversation/messages.ts";
import { isJsonArray, isJsonObject, orderedEntries, type Json, type JsonPath } from "../jinja/json.ts";
import type { LoadedModel } from "../model/loaded-model.ts";
import type { Given } from "../servers/body.ts";
import { Joined, type DraftObject } from "../servers/draft.ts";
import { SERVER_NAMES } from "../servers/names.ts";
import { pythonTemplate } from "../servers/openai.ts";
import { serverNamed } from "../servers/serve.ts";
import { ServedModel } from "../servers/served-model.ts";
import type { Server } from "../servers/server.ts";

export interface ReadableText {
  readonly path: JsonPath;
  readonly text: string;
}

/** Every text and key of the conversation, with arguments parsed, and each message's parts run together as well. */
export function readableTexts(request: ChatRequest): ReadableText[] {
  const { messages, tools, documents } = withObjectArguments(request);
  const runTogether = messages.flatMap(({ content }, index) =>
    isJsonArray(content) && content.length > 1
      ? [{ path: ["messages", index, "content"], text: content.map(partText).join("") }]
      : [],
  );
  return [
    ...Object.entries({ messages, tools, documents }).flatMap(([key, list]) => textsIn(list, [key])),
    ...runTogether,
  ];
}

function partText(part: Json): string {
  const text = isJsonObject(part) ? part["text"] : part;
  return typeof text === "string" ? text : "";
}

function textsIn(value: Json | undefined, path: JsonPath): ReadableText[] {
  if (typeof value === "string") return [{ path, text: value }];
  if (isJsonArray(value)) return value.flatMap((item, index) => textsIn(item, [...path, index]));
  if (!isJsonObject(value)) return [];
  return orderedEntries(value).flatMap(([key, item]) => [{ path, text: key }, ...textsIn(item, [...path, key])]);
}

/** vLLM's route for Anthropic's API joins parts with nothing between them, as gateways may. This refuses nothing. */
const JOINER: Server = {
  name: "vllm",
  version: "any",
  tested: false,
  load: (copy, files) => ({ template: pythonTemplate(copy, files), prepare: (body) => ({ request: joined(body) }) }),
};

const membersOf = (object: Given): DraftObject => Object.fromEntries(object.entries());

function joined(body: Given): DraftObject {
  const parsed = body.as(withObjectArguments(body.value as ChatRequest));
  const messages = parsed
    .get("messages")
    .items()
    .map((message) => {
      const content = message.get("content");
      const texts = isJsonArray(content.value)
        ? content.items().map((part) => (part.isString() ? part : part.get("text")))
        : [content];
      return { ...membersOf(message), content: new Joined(texts) };
    });
  return { ...membersOf(parsed), messages };
}

const readings = new WeakMap<LoadedModel, Promise<LoadedModel[]>>();

/** A server that writes this model's prompts itself is taken to use the template, which is the nearest guess. */
export function behindEachServer(model: LoadedModel): Promise<LoadedModel[]> {
  const served =
    readings.get(model) ??
    Promise.all(SERVER_NAMES.map(serverNamed)).then((servers) =>
      [...servers, JOINER].map((server) => new ServedModel(model, { ...server, bypass: () => undefined }).withClient()),
    );
  readings.set(model, served);
  return served;
}
