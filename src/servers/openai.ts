// What vLLM and SGLang read alike in a chat completion request.
import { ChatTemplate } from "../chat/chat-template.ts";
import type { ModelFiles, TemplateCopy } from "../model/model.ts";
import type { Given } from "./body.ts";
import type { DraftObject } from "./draft.ts";
import { ModelFolder } from "../model/model-folder.ts";
import { listAt } from "../conversation/fields.ts";

/** `string` gives the template each message's content as one text, and `openai` as a list of parts. */
export type ContentFormat = "string" | "openai";

/** Both servers render with transformers. */
export function pythonTemplate({ text }: TemplateCopy, { specialTokens }: ModelFiles): ChatTemplate {
  return new ChatTemplate(text, { specialTokens });
}

/** The members of an object other than `keys`, in their order. */
export function membersBut(object: Given, keys: readonly string[]): DraftObject {
  return Object.fromEntries(object.entries().filter(([key]) => !keys.includes(key)));
}

/** A flag that may be left out, but not be null. */
export function flagOf(flag: Given, fallback: boolean): boolean {
  return flag.value === undefined ? fallback : flag.boolean();
}

/** The name of the tool that `tool_choice` asks for, which must be on offer, or else its mode. */
export function toolChoiceOf(body: Given): { readonly mode: string } | { readonly name: string } {
  const choice = body.get("tool_choice");
  if (!choice.present) return { mode: "auto" };
  if (choice.isString()) return { mode: choice.oneOf(["none", "auto", "required"]) };
  const name = choice.object().get("function").object().get("name").string();
  const tools = body.get("tools").optional()?.items() ?? [];
  if (!tools.some((tool) => tool.get("function").get("name").value === name.value))
    name.refuse("is not one of the tools");
  return { name: name.value };
}

/** Undefined for a source that is one file, and so has no config.json to say which model it is. */
export function folderOf({ kind, path }: ModelFiles): ModelFolder | undefined {
  return kind === "folder" || kind === "hub" ? new ModelFolder(path) : undefined;
}

export function architectureOf(folder: ModelFolder | undefined): string {
  const [name] = listAt(folder?.config["architectures"]);
  return typeof name === "string" ? name : "";
}
