// The answer to a keystroke: one render and its tokens.
import { ChatgateError } from "../../chat/errors.ts";
import { attempt, isRefusal } from "../../chat/attempt.ts";
import { fixedClock } from "../../conversation/clock.ts";
import { TemplateError } from "../../jinja/errors.ts";
import { normalizeNewlines } from "../../jinja/position.ts";
import { shownPrompt } from "../evidence.ts";
import { explainPrompt } from "../explain.ts";
import type { ChatRequest } from "../../chat/request.ts";
import type { ShownPrompt } from "../report.ts";
import { readConversation } from "./conversations.ts";
import type { Preview } from "./protocol.ts";
import { withDraft, type Workbench } from "./workbench.ts";

const lastAsOpened = new WeakMap<Workbench, { readonly conversation: string; readonly prompt: ShownPrompt }>();

/** It stays the same while the template is typed in. */
async function promptAsOpened(bench: Workbench, conversation: string, request: ChatRequest): Promise<ShownPrompt> {
  const last = lastAsOpened.get(bench);
  if (last?.conversation === conversation) return last.prompt;
  const prompt = await shownPrompt(bench.subject.model, { request });
  lastAsOpened.set(bench, { conversation, prompt });
  return prompt;
}

export async function previewOf(bench: Workbench, text: string, conversation: string): Promise<Preview> {
  const { model, copy, variables } = await withDraft(bench, text);
  let read: Preview = {};
  // A failure's place is of use only if it lies in the editor.
  let isInEditor = true;
  try {
    const compiled = attempt(() => model.compiled(copy));
    const pasted = readConversation(model, conversation);
    const request = model.deployed(pasted.request, variables);
    read = { ...pasted, request };
    if ("refusal" in compiled) throw compiled.refusal;
    const template = model.select(request).label;
    isInEditor = template === copy.label;
    const pieces = await explainPrompt(model, request, fixedClock());
    const isEdited = text !== normalizeNewlines(bench.copy.text);
    const before = isEdited ? await promptAsOpened(bench, conversation, request) : undefined;
    return { ...read, prompt: { template, pieces }, ...(before && { before: before.pieces }) };
  } catch (error) {
    if (!isRefusal(error) && !(error instanceof ChatgateError)) throw error;
    const place = error instanceof TemplateError && isInEditor && { line: error.line, range: error.range };
    return { ...read, failure: { message: error.message, ...place } };
  }
}
