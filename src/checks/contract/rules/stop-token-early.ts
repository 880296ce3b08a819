import type { Range } from "../../../jinja/syntax/ast.ts";
import { quote } from "../../../jinja/visible.ts";
import type { StopList } from "../../../model/model.ts";
import type { Tokenizer } from "../../../model/tokenizer/tokenizer.ts";
import { atomsOf, MARKER } from "../../../conversation/markers.ts";
import { CALL, QUESTION, REASONING_SAMPLES, REPLY, SAMPLES, withTools } from "../../../conversation/samples.ts";
import type { Prober } from "../../../probe/prober.ts";
import type { Rendering } from "../../../probe/rendering.ts";
import { printedAt } from "../../../probe/blame.ts";
import type { Context, ContractSearch, Fault } from "../rule.ts";
import { servedStops, stopsAt } from "../stops.ts";
import { endingsOf, terminatorOf } from "../../../probe/turns.ts";
import { chatml } from "../../example.ts";
import { defineRule } from "../../rule.ts";

interface Stop {
  readonly text: string;
  readonly offset: number;
}

const REPLIES_IN_PIECES = [
  REASONING_SAMPLES.reasonedReply,
  REASONING_SAMPLES.reasonedCall,
  SAMPLES.spokenCall,
  SAMPLES.parallelCalls,
];

const CALL_AFTER_REPLY = withTools({ messages: [QUESTION, REPLY, CALL] });

const CALLING = {
  template: chatml({
    content: "{{ m.content }}{% for c in m.tool_calls or [] %}<|endoftext|>{{ c.function | tojson }}{% endfor %}",
  }),
};

export const stopTokenEarly = defineRule<ContractSearch>({
  check: "contract",
  id: "stop-token-early",
  severity: "medium",
  since: 1,
  finds: "A stop token inside a reply, unless it ends one of the whole turns that its text and calls are printed as.",
  why: "The server stops there, and the rest of the reply is never generated.",
  repair: "Separate the pieces of a reply with something else, or take the token off the list of stop tokens.",
  faulty: { ...CALLING, config: { stop_tokens: ["<|im_end|>", "<|endoftext|>"] } },
  sound: { ...CALLING, config: { stop_tokens: ["<|im_end|>"] } },
  async inTemplate(context) {
    const { prober } = context;
    const { files, tokenizer } = prober.renderer.model;
    const list = servedStops(context);
    // llama.cpp strikes such a token off its list for the formats that it knows.
    if (!list || (files.kind === "gguf" && !context.stopTokens)) return [];
    const terminators = endingsOf(prober).map(({ ending }) => terminatorOf(ending));
    const faults: Fault[] = [];
    for (const rendering of REPLIES_IN_PIECES.flatMap((conversation) => prober.render(conversation) ?? [])) {
      const reply = generatedRange(rendering, prober);
      for (const { text, offset } of reply ? await stopsWithin(reply, rendering, list, tokenizer) : []) {
        if (terminators.includes(text) && endsTurn(rendering, offset, context)) continue;
        faults.push({
          message: `the stop token ${quote(text)} stands inside a reply, so a server stops before the rest of it`,
          key: text,
          site: printedAt(rendering, offset),
          request: rendering.request,
          // A token that ends replies has to be listed, so there the fault is in how one kind of history is printed.
          blocks: !terminators.includes(text),
        });
      }
    }
    return faults;
  },
});

/** A call may be a turn of its own, and then the stop before it ends a whole turn. Reasoning is no turn. */
function endsTurn(rendering: Rendering, offset: number, { prober, turns }: Context): boolean {
  const printed = rendering.fields
    .flatMap((field) => {
      const range = field.message === 1 ? rendering.rangeOf(field) : undefined;
      return range ? [{ kind: field.kind, ...range }] : [];
    })
    .toSorted((a, b) => a.start - b.start);
  const last = printed.findLast(({ start }) => start < offset);
  const next = printed.find(({ start }) => start >= offset);
  if (!last || last.kind === "reasoning" || !next) return false;
  const gap = rendering.text.slice(offset, next.start);
  if (atomsOf(gap).some((atom) => atom === turns?.assistantSign)) return true;
  // Some formats give the assistant's turns no header.
  return prober.render(CALL_AFTER_REPLY)?.between(1, 2)?.endsWith(gap) === true;
}

/** From the end of the generation prompt to the end of the reply's last field. */
function generatedRange(rendering: Rendering, prober: Prober): Range | undefined {
  const { request, text } = rendering;
  const reply = rendering.messageRange(1);
  if (!reply || reply.end > (rendering.messageRange(2)?.start ?? Infinity)) return undefined;
  const asking = { ...request, messages: request.messages.slice(0, 1), add_generation_prompt: true };
  const prompt = prober.renderer.text(asking);
  const opensReply =
    prompt !== undefined &&
    text.startsWith(prompt) &&
    prompt !== prober.renderer.text({ ...asking, add_generation_prompt: false });
  return { start: opensReply ? Math.min(prompt.length, reply.start) : reply.start, end: reply.end };
}

async function stopsWithin(
  { start, end }: Range,
  rendering: Rendering,
  list: StopList,
  tokenizer: Tokenizer | undefined,
): Promise<Stop[]> {
  const stops: Stop[] = [];
  for (const marker of rendering.ownMatches(MARKER).filter(({ offset }) => start <= offset && offset < end)) {
    if (await stopsAt(marker, list, tokenizer)) stops.push(marker);
  }
  const reply = rendering.text.slice(start, end);
  const listed = ((await tokenizer?.tokenize(reply)) ?? []).filter(
    ({ id, control }) => !control && list.tokens.includes(id),
  );
  return [...stops, ...listed.map(({ piece, start: at }) => ({ text: piece, offset: start + at }))];
}
