import { promptRequest, type ChatRequest } from "../../chat/request.ts";
import { firstDifference } from "../../probe/difference.ts";
import { proberOf } from "../../probe/prober.ts";
import type { Subject } from "../../probe/subject.ts";
import { QUESTION } from "./conversation.ts";

/** A probe's reply is a few hundred characters, so this only bounds the work on a template that floods it. */
const LONGEST_TURN = 8000;

/** The assistant turn that follows the question. */
export interface Turn {
  readonly request: ChatRequest;
  /** What the generation prompt puts after the question. */
  readonly prompt: string;
  /** The turn as the history shows it, without the header: what the model itself would write. */
  readonly reply: string;
}

/** What a parser loses of a turn. */
export interface Loss {
  readonly turn: Turn;
  /** Continues "the parser …". */
  readonly problem: string;
}

/** For each format, what it loses; `undefined` where it fits. */
export type Fit<Format extends string> = (format: Format) => Loss | undefined;

function afterQuestion(subject: Subject, request: ChatRequest): string {
  const [, after = ""] = proberOf(subject).renderer.text(request)?.split(QUESTION) ?? [];
  return after.slice(0, LONGEST_TURN);
}

/** `probe` is the question and one assistant message. Text that the template refuses to render is empty. */
export function renderTurn(subject: Subject, probe: ChatRequest): Turn {
  const request = promptRequest(probe, subject.variables);
  const history = afterQuestion(subject, request);
  const asked = { ...request, messages: request.messages.slice(0, 1), add_generation_prompt: true };
  const prompt = afterQuestion(subject, asked);
  // The two can part inside a marker, as `<think>` and `<tool_call>` do.
  const header = history.startsWith(prompt)
    ? prompt
    : prompt.slice(0, firstDifference(prompt, history)).replace(/[<[][^<>[\]]*$/, "");
  return { request, prompt, reply: history.slice(header.length) };
}
