import { spawnSync } from "node:child_process";
import { join } from "node:path";
import { expect, it } from "vitest";
import { HistoryError } from "../../src/guards/history/error.ts";
import { BaseError, ChatgateError, RequestError, TemplateError } from "../../src/template.ts";
import { scratchFolder } from "../support/scratch.js";

const root = join(import.meta.dirname, "../..");

const PROGRAM = `import { ChatTemplate, type ChatRequest, type Json, type JsonObject, type Message, type Tool } from ${JSON.stringify(join(root, "dist/template.js"))};
const template = new ChatTemplate("");

// As programs were written before messages had types.
interface SdkMessage { role: "user"; content: string | { type: "text"; text: string }[]; sent?: Date }
interface SdkTool { type: "function"; function: { name: string; parameters?: Record<string, unknown> } }
declare const sdk: { model: string; messages: SdkMessage[]; tools?: SdkTool[] };
declare const objects: JsonObject[];
template.render(sdk);
template.render({ messages: sdk.messages, add_generation_prompt: true });
const loose: ChatRequest = { messages: [...objects, { from: "human" }, { role: 1 }], tools: objects };
const back: readonly JsonObject[] = loose.messages;
const field: Json | undefined = loose.messages[0]?.["anything"];

const tool: Tool = { type: "function", function: { name: "find", parameters: { type: "object" } } };
const messages: Message[] = [
  { role: "user", content: [{ type: "text", text: "Hello" }, { type: "image", url: "a.png" }] },
  { role: "assistant", content: null, thinking: "", tool_calls: [{ function: { name: "find", arguments: {} } }] },
];
const typed: ChatRequest = { messages, tools: [tool] };
const start: number | undefined = template.trace(typed).spans[0]?.start;
// @ts-expect-error A message needs a role.
const nobody: Message = { content: "Hello" };
// @ts-expect-error A call needs a name.
const nameless: Message = { role: "assistant", tool_calls: [{ function: { arguments: {} } }] };
`;

function compiled(program) {
  const cwd = scratchFolder({ "program.mts": program });
  const options = ["--strict", "--noEmit", "--module", "nodenext", "--target", "es2022", "program.mts"];
  const { stdout, status } = spawnSync(join(root, "node_modules/.bin/tsc"), options, { cwd, encoding: "utf8" });
  return { stdout, status };
}

it("types messages and tools, and still takes any object", () => {
  expect(compiled(PROGRAM)).toEqual({ stdout: "", status: 0 });
});

it("has declarations that compile without Node's types, and without skipLibCheck", () => {
  const program = `import { dev, type DevOptions } from ${JSON.stringify(join(root, "dist/index.js"))};
const options: DevOptions = { as: "vllm", for: "agent" };
const url: string = (await dev("a.jinja", options)).url;`;
  expect(compiled(program)).toEqual({ stdout: "", status: 0 });
});

it("gives every error one base, and none is a kind of another", () => {
  const classes = [ChatgateError, HistoryError, RequestError, TemplateError];
  expect(classes.map((each) => Object.getPrototypeOf(each))).toEqual(classes.map(() => BaseError));
});
