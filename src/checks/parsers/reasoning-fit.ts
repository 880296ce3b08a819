import { reasoningFields, textPart } from "../../conversation/builders.ts";
import type { ChatRequest } from "../../chat/request.ts";
import type { JsonObject } from "../../jinja/json.ts";
import { quote } from "../../jinja/visible.ts";
import type { Subject } from "../../probe/subject.ts";
import { callRequest, question, TEXT_SPELLINGS, type Spelling } from "./conversation.ts";
import { REASONING_FORMATS, splitReasoning, type ReasoningFormat } from "../../servers/parsers/reasoning-formats.ts";
import { renderTurn, type Fit, type Turn } from "./turn.ts";

const REASONING = "The depot will know R5";
const ANSWER = "delivered_today";

const FIELDS = reasoningFields(REASONING);

/** Templates disagree on the name of the switch, so a probe sets both. */
function switched(request: ChatRequest, on: boolean): ChatRequest {
  return { ...request, chat_template_kwargs: { enable_thinking: on, thinking: on } };
}

function answered(spelling: Spelling, fields: JsonObject): ChatRequest {
  return { messages: [question(spelling), { role: "assistant", content: spelling.content(ANSWER), ...fields }] };
}

const REASONED_PROBES = TEXT_SPELLINGS.flatMap((spelling) => [
  answered(spelling, FIELDS),
  answered(spelling, { content: [{ type: "thinking", thinking: REASONING }, textPart(ANSWER)] }),
  callRequest([{ name: ANSWER, arguments: { code: "K42" } }], spelling, FIELDS),
]);

function writesReasoning({ reply }: Turn): boolean {
  // A template that prints a list of parts in Python's spelling has not understood it.
  return reply.includes(REASONING) && reply.includes(ANSWER) && !reply.includes(`'${REASONING}'`);
}

export function reasoningFit(subject: Subject): Fit<keyof typeof REASONING_FORMATS> {
  const written = REASONED_PROBES.map((probe) => renderTurn(subject, switched(probe, true))).find(writesReasoning);
  if (written) {
    return (format) => {
      const problem = lossIn(written, REASONING_FORMATS[format]);
      return problem === undefined ? undefined : { turn: written, problem };
    };
  }

  // Many reasoning models never see their reasoning again. Their templates still write or strip its markers.
  const [spelling] = TEXT_SPELLINGS;
  const plain = (on: boolean): Turn => renderTurn(subject, switched(answered(spelling, {}), on));
  const [on, off] = [plain(true), plain(false)];
  return (name) => {
    const format = REASONING_FORMATS[name];
    if (writesMarker(on, format) || writesMarker(off, format) || strips(subject, format, spelling)) return undefined;
    return { turn: on, problem: `finds no ${quote(format.open)}, which the template neither writes nor removes,` };
  };
}

function lossIn(turn: Turn, format: ReasoningFormat): string | undefined {
  const opened = turn.prompt.includes(format.open) && !turn.reply.includes(format.open);
  const split = splitReasoning((opened ? format.open : "") + turn.reply, format);
  if (!split) return "finds no reasoning";
  if (split.reasoning !== REASONING) return `reads the reasoning ${quote(REASONING)} as ${quote(split.reasoning)}`;
  return split.rest.includes(ANSWER) ? undefined : "loses what follows the reasoning";
}

function writesMarker({ prompt, reply }: Turn, { open, close, sharedClose }: ReasoningFormat): boolean {
  const text = prompt + reply;
  return text.includes(open.trimEnd()) || (!sharedClose && text.includes(close));
}

function strips(subject: Subject, { open, close }: ReasoningFormat, spelling: Spelling): boolean {
  const { messages } = answered(spelling, { content: open + REASONING + close + ANSWER });
  const { reply } = renderTurn(subject, { messages: [...messages, { role: "user", content: "Thank you." }] });
  return reply.includes(ANSWER) && !reply.includes(REASONING);
}
