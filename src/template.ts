// `chatgate/template`: the engine alone, for wherever JavaScript runs. It imports no package and nothing of Node.
export { ChatTemplate, type ChatTemplateOptions, type RenderOptions } from "./chat/chat-template.ts";
export { ChatgateError, RequestError } from "./chat/errors.ts";
export { parseJson } from "./chat/json.ts";
export type { ContentPart, FunctionCall, FunctionDefinition, Message, Tool, ToolCall } from "./chat/message.ts";
export type { ChatRequest, RequestInput } from "./chat/request.ts";
export { BaseError } from "./jinja/base-error.ts";
export { TemplateError } from "./jinja/errors.ts";
export type { Json, JsonObject } from "./jinja/json.ts";
export type { Branch, Origin, Span, Trace } from "./jinja/trace.ts";
