// The answer to a keystroke: one render and its tokens.
import { ChatgateError } from "../../chat/errors.ts";
import { attempt, isRefusal } from "../../chat/attempt.ts";
import type { ChatRequest } from "../../chat/request.ts";
import { fixedClock } from "../../conversation/clock.ts";
import { TemplateError } from "../../jinja/errors.ts";
import { explainPrompt } from "../explain.ts";
import { listedCases, readConversation } from "./conversations.ts";
import { packed, type Preview } from "./protocol.ts";
import { withDraft, type Workbench } from "./workbench.ts";
import { setTimeout as pause } from "node:timers/promises";

/** Fewer leave the first keystrokes to V8's interpreter, which takes twice as long. */
const REHEARSALS = 40;

/** Renders the template a number of times while nobody types. */
export async function rehearse(bench: Workbench, isIdle: () => boolean): Promise<void> {
  const cases = listedCases(bench).filter(({ isOwn }) => !isOwn);
  for (let count = 0; count < REHEARSALS && isIdle(); count++) {
    await previewOf(bench, bench.copy.text, cases[count % cases.length]?.conversation ?? "");
    await pause(1);
  }
}

type Reading = Pick<Preview, "request" | "remark"> & { readonly value: ChatRequest };
const lastRead = new WeakMap<Workbench, { readonly conversation: string; readonly reading: Reading }>();

/** It stays the same while the template is typed in. */
function readingOf(bench: Workbench, conversation: string): Reading {
  const last = lastRead.get(bench);
  if (last?.conversation === conversation) return last.reading;
  const pasted = readConversation(bench, conversation);
  const value = bench.subject.model.deployed(pasted.request, bench.subject.variables);
  const reading = { ...pasted, request: packed(value), value };
  lastRead.set(bench, { conversation, reading });
  return reading;
}

export async function previewOf(bench: Workbench, text: string, conversation: string): Promise<Preview> {
  const { model, copy } = await withDraft(bench, text);
  let read: Preview = {};
  // A failure's place is of use only if it lies in the editor.
  let isInEditor = true;
  try {
    const compiled = attempt(() => model.compiled(copy));
    const { value: request, ...shown } = readingOf(bench, conversation);
    read = shown;
    if ("refusal" in compiled) throw compiled.refusal;
    const template = model.select(request).label;
    isInEditor = template === copy.label;
    const pieces = await explainPrompt(model, request, fixedClock());
    return { ...read, prompt: { template, pieces } };
  } catch (error) {
    if (!isRefusal(error) && !(error instanceof ChatgateError)) throw error;
    const place = error instanceof TemplateError && isInEditor && { line: error.line, range: error.range };
    return { ...read, failure: { message: error.message, ...place } };
  }
}
