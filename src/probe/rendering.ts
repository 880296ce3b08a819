import { isRequestText, spanAt } from "../conversation/paths.ts";
import type { ChatRequest } from "../chat/request.ts";
import type { Range } from "../jinja/syntax/ast.ts";
import type { Span, Trace } from "../jinja/trace.ts";
import type { TemplateCopy } from "../model/model.ts";
import { append } from "../jinja/multimap.ts";
import { fateOf, type Fate } from "./fate.ts";
import { addressOf, fieldsOf, type Field } from "../conversation/fields.ts";
import type { SourceIndex } from "./source.ts";

interface Parts {
  readonly request: ChatRequest;
  readonly copy: TemplateCopy;
  readonly source: SourceIndex;
  readonly trace: Trace;
  readonly reasoningFields: readonly string[];
}

/** A traced prompt, and where each field of its request ended up. */
export class Rendering {
  readonly request: ChatRequest;
  readonly copy: TemplateCopy;
  readonly source: SourceIndex;
  readonly trace: Trace;
  readonly text: string;
  readonly fields: readonly Field[];
  readonly #spans = new Map<string, Span[]>();
  readonly #messages = new Map<unknown, Range>();
  readonly #fates = new Map<Field, Fate>();

  constructor({ request, copy, source, trace, reasoningFields }: Parts) {
    this.request = request;
    this.copy = copy;
    this.source = source;
    this.trace = trace;
    this.text = trace.text;
    this.fields = fieldsOf(request, reasoningFields).filter(({ optional }) => !optional);
    for (const span of trace.spans) {
      if (span.origin.kind === "input") append(this.#spans, addressOf(span.origin), span);
    }
    for (const field of this.fields) {
      const range = this.rangeOf(field);
      if (!range) continue;
      const { start, end } = this.#messages.get(field.message) ?? range;
      this.#messages.set(field.message, { start: Math.min(start, range.start), end: Math.max(end, range.end) });
    }
  }

  spansOf(field: Field): readonly Span[] {
    return this.#spans.get(field.address) ?? [];
  }

  /** A call's name is often printed again beside its result, so only its first appearance counts. */
  rangeOf(field: Field | undefined): Range | undefined {
    const spans = field ? this.spansOf(field) : [];
    const [first] = spans;
    const last = field?.kind === "call" ? first : spans.at(-1);
    return first && last && { start: first.start, end: last.end };
  }

  fate(field: Field): Fate {
    const fate = this.#fates.get(field) ?? fateOf(field, this);
    this.#fates.set(field, fate);
    return fate;
  }

  /** From the first to the last character of a message's own text. */
  messageRange(index: number): Range | undefined {
    return this.#messages.get(index);
  }

  /** What the template writes between two messages, or after one if `to` is left out. */
  between(from: number, to?: number): string | undefined {
    const start = this.messageRange(from)?.end;
    const end = to === undefined ? this.text.length : this.messageRange(to)?.start;
    return start === undefined || end === undefined || end < start ? undefined : this.text.slice(start, end);
  }

  /** What the template writes after the last text of any message. */
  get tail(): string {
    const ends = [...this.#messages].flatMap(([message, { end }]) => (message === undefined ? [] : [end]));
    return this.text.slice(ends.reduce((a, b) => Math.max(a, b), 0));
  }

  /** Where the template itself writes `text`. */
  ownOffsets(text: string): number[] {
    const offsets: number[] = [];
    for (let at = this.text.indexOf(text); at !== -1; at = this.text.indexOf(text, at + text.length)) {
      const span = spanAt(this.trace.spans, at);
      if (span && !isRequestText(span.origin)) offsets.push(at);
    }
    return offsets;
  }

  /** Matches that start in text which the template wrote or computed, not in the conversation's. */
  ownMatches(pattern: RegExp): { readonly text: string; readonly offset: number; readonly span: Span }[] {
    return [...this.text.matchAll(pattern)].flatMap((match) => {
      const span = spanAt(this.trace.spans, match.index);
      return span && !isRequestText(span.origin) ? [{ text: match[0], offset: match.index, span }] : [];
    });
  }
}
