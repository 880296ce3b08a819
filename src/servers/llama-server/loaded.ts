import type { Given } from "../body.ts";
import { Joined, settle, type DraftObject, type DraftText } from "../draft.ts";
import type { Finish, Prepared, ServedTemplate } from "../server.ts";
import { abilitiesOf, type Abilities } from "./abilities.ts";
import { readChat, type Prefill } from "./body.ts";
import { CHANNEL, formatOf, type Format } from "./formats.ts";
import { joinParts, shapeMessages } from "./messages.ts";
import { reasoningMarkersOf, type ReasoningMarkers } from "./reasoning.ts";
import { checkSchemas, grammarOf, type Grammar } from "./grammar.ts";
import { sharedLength } from "./trials.ts";
import type { LlamaTemplate } from "./template.ts";
import { dateVariables } from "./variables.ts";

/** The tokens that the tokenizer adds, and that are therefore taken off the template's output. */
export interface AddedEnds {
  readonly first?: string | undefined;
  readonly last?: string | undefined;
}

/** A template with all that the server has learnt about it. */
export class Loaded implements ServedTemplate {
  readonly template: LlamaTemplate;
  readonly abilities: Abilities;
  readonly reasoning: ReasoningMarkers | undefined;
  readonly #format: Format | undefined;
  readonly #grammar: Grammar;
  readonly #ends: AddedEnds;
  readonly #thinks: boolean;

  /** `main` is the default template where this is another: that one alone decides whether thinking is on. */
  constructor(template: LlamaTemplate, ends: AddedEnds, main?: Loaded) {
    this.template = template;
    this.abilities = abilitiesOf(template.jinja);
    this.#format = formatOf(template.jinja.source);
    this.reasoning = this.#format ? this.#format.reasoning : reasoningMarkersOf(template, this.abilities);
    this.#grammar = this.#format ? (this.#format.grammar ?? "json") : grammarOf(template, this.abilities);
    this.#ends = ends;
    this.#thinks = (main ?? this).reasoning !== undefined;
  }

  prepare(body: Given, now: Date): Prepared {
    const { messages, prefill, tools, generationPrompt, variables } = readChat(body);
    checkSchemas(body, this.#grammar, this.#format?.ignoresReplySchema);
    const shaped = shapeMessages(messages, this.abilities, this.template.jinja.source.includes(CHANNEL));
    const request = {
      messages: this.#format?.adjust?.(shaped) ?? shaped,
      tools,
      add_generation_prompt: generationPrompt,
      chat_template_kwargs: { enable_thinking: this.#thinks, ...dateVariables(now), ...Object.fromEntries(variables) },
    };
    const finish = (rendered: string): Finish => {
      const { start, end } = this.#kept(rendered);
      const prompt = rendered.slice(start, end);
      const { end: cut = prompt.length, ending = "" } = this.#format?.finish?.(prompt, generationPrompt) ?? {};
      // It renders the generation prompt for every request, so a template that fails on that fails here too.
      const header = generationPrompt ? "" : this.#header(request, prompt, now);
      const appended = prefill ? this.#prefilled(prefill, header) : [];
      return { start, end: start + cut, ending: new Joined([ending, ...appended]) };
    };
    return { request, finish };
  }

  #kept(rendered: string): { start: number; end: number } {
    const { first = "", last = "" } = this.#ends;
    const start = rendered.startsWith(first) ? first.length : 0;
    return { start, end: rendered.length - (rendered.slice(start).endsWith(last) ? last.length : 0) };
  }

  /** What goes between the prompt and a prefill's reasoning. */
  #header(request: DraftObject, prompt: string, now: Date): string {
    const rendered = this.template.render(settle({ ...request, add_generation_prompt: true }), { now });
    if (this.#format) return this.#format.header(prompt);
    const { start, end } = this.#kept(rendered);
    const opened = rendered.slice(start, end);
    const header = opened.slice(sharedLength(prompt, opened));
    const open = this.reasoning?.open;
    return open && header.includes(open) ? header.slice(0, header.indexOf(open)) : header;
  }

  /** The template has no part in this, and the message's tool calls are lost. */
  #prefilled({ message, inReasoning }: Prefill, header: string): DraftText[] {
    const { content = "", reasoning = "", calls, name, callId } = message;
    if (!content && !reasoning && !name && !callId && calls.length === 0) return [];
    const { open = "", close = "" } = this.reasoning ?? {};
    const thought = open ? [open, reasoning] : [];
    if (inReasoning) return [header, ...thought];
    return [
      header,
      ...thought,
      open && close,
      Array.isArray(content) ? joinParts(content, "\n\n") : (content as DraftText),
    ];
  }
}
