// The answer to a keystroke: one render and its tokens.
import { ChatgateError } from "../../chat/errors.ts";
import { attempt, isRefusal } from "../../chat/attempt.ts";
import { fixedClock } from "../../conversation/clock.ts";
import { TemplateError } from "../../jinja/errors.ts";
import { explainPrompt } from "../explain.ts";
import { readConversation } from "./conversations.ts";
import { packed, type Preview } from "./protocol.ts";
import { withDraft, type Workbench } from "./workbench.ts";

export async function previewOf(bench: Workbench, text: string, conversation: string): Promise<Preview> {
  const { model, copy, variables } = await withDraft(bench, text);
  let read: Preview = {};
  // A failure's place is of use only if it lies in the editor.
  let isInEditor = true;
  try {
    const compiled = attempt(() => model.compiled(copy));
    const pasted = readConversation(bench, conversation);
    const request = model.deployed(pasted.request, variables);
    read = { ...pasted, request: packed(request) };
    if ("refusal" in compiled) throw compiled.refusal;
    const template = model.select(request).label;
    isInEditor = template === copy.label;
    return { ...read, prompt: { template, pieces: await explainPrompt(model, request, fixedClock()) } };
  } catch (error) {
    if (!isRefusal(error) && !(error instanceof ChatgateError)) throw error;
    const place = error instanceof TemplateError && isInEditor && { line: error.line, range: error.range };
    return { ...read, failure: { message: error.message, ...place } };
  }
}
