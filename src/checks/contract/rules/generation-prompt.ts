import { quote } from "../../../jinja/visible.ts";
import { atomsOf, countAtom, markersOf } from "../../../conversation/markers.ts";
import { FOLLOW_UP, REPLY, SAMPLES } from "../../../conversation/samples.ts";
import type { Rendering } from "../../../probe/rendering.ts";
import type { Turns } from "../../../probe/turns.ts";
import { mentionOf, printedAt } from "../../../probe/blame.ts";
import type { Context, ContractSearch, Fault } from "../rule.ts";
import { roleAt } from "../../../conversation/messages.ts";
import { defineRule } from "../../rule.ts";
import { chatml, SOUND } from "../../example.ts";
import { showing } from "../wording.ts";
import type { ChatRequest } from "../../../chat/request.ts";
import { Prober } from "../../../probe/prober.ts";

export const generationPrompt = defineRule<ContractSearch>({
  check: "contract",
  id: "generation-prompt",
  severity: "high",
  since: 1,
  finds: "A prompt that opens no assistant turn, two, a closed one, or one that was not asked for.",
  why: "The model goes on with the user's text, or ends at once.",
  repair: "Print the assistant's header once, after the loop, inside `if add_generation_prompt`.",
  faulty: { template: chatml({ end: "" }) },
  sound: SOUND,
  inPrompt(rendering, context) {
    const { request } = rendering;
    const sign = context.turns?.assistantSign;
    const last = request.messages.length - 1;
    if (sign === undefined || request.continue_final_message || !rendering.messageRange(last)) return [];
    const role = roleAt(request, last);
    if (!request.add_generation_prompt) return role === "assistant" ? unasked(rendering, sign) : [];
    const problem = role === "user" || role === "tool" ? problemOf(rendering, sign, context) : undefined;
    if (problem === undefined) return [];
    const after = role === "tool" ? "after a tool result" : "after a user message";
    return [
      {
        message: `the generation prompt ${problem} ${after}: the prompt ends with ${quote(rendering.tail)}`,
        key: `${problem} ${after}`,
        about: { after: role },
        site: mentionOf(
          rendering,
          "add_generation_prompt",
          ...[...rendering.source.variables].filter((name) => name.includes("generation")),
        ),
        blocks: rendering === context.prober.render(SAMPLES.plain),
      },
    ];
  },
});

function unasked(rendering: Rendering, sign: string): Fault[] {
  const { tail, text } = rendering;
  // After reasoning alone, some formats go on to an empty answer under a header of its own.
  if (countAtom(tail, sign) === 0 || rendering.fields.at(-1)?.kind === "reasoning") return [];
  const wording = showing("an assistant turn is opened after the final reply, though none was asked for", quote(tail));
  return [{ ...wording, key: "unasked", site: printedAt(rendering, text.lastIndexOf(sign)), severity: "medium" }];
}

function problemOf(rendering: Rendering, sign: string, { prober, turns }: Context): string | undefined {
  const atoms = atomsOf(rendering.tail);
  const opened = countAtom(rendering.tail, sign);
  const closed = atoms.lastIndexOf(terminatorOf(turns) ?? "") > atoms.lastIndexOf(sign);
  if (opened === 1) return closed ? "closes the turn that it opens" : undefined;

  // Some formats go on in the same turn after a result, so the measure is what precedes a reply in history.
  const { request } = rendering;
  const like = roleAt(request, request.messages.length - 1) === "tool" ? SAMPLES.result : SAMPLES.plain;
  const usual = countAtom(beforeReplyTo(request, prober) ?? beforeReplyTo(prober.spell(like), prober) ?? sign, sign);
  if (opened > 1) return opened > usual ? `opens ${opened} assistant turns` : undefined;
  return usual > 0 || closed ? "opens no assistant turn" : undefined;
}

/** Undefined if the template does not let that conversation go on. */
function beforeReplyTo(request: ChatRequest, prober: Prober): string | undefined {
  const { messages } = request;
  const later = prober.spell({ messages: [REPLY, FOLLOW_UP] }).messages;
  const continued = prober.send({ ...request, messages: [...messages, ...later] }).rendering;
  return continued?.between(messages.length - 1, messages.length);
}

/** The marker that closes a reply in history, unless the prompt for a reply ends with it too. */
function terminatorOf(turns: Turns | undefined): string | undefined {
  const [marker] = markersOf(turns?.beforeUser ?? "");
  return marker === markersOf(turns?.beforeReply ?? "").at(-1) && markersOf(turns?.beforeReply ?? "").length > 1
    ? undefined
    : marker;
}
