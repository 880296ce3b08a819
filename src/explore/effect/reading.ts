import { isRequestText } from "../../conversation/paths.ts";
import type { Range } from "../../jinja/syntax/ast.ts";
import type { Span, Trace } from "../../jinja/trace.ts";
import { append } from "../../jinja/multimap.ts";
import { addressOf } from "../../conversation/fields.ts";
import { markersOf, withoutMarkers } from "../../conversation/markers.ts";
import { WORD } from "./words.ts";

/** A word that the template wrote, and its place in the prompt. */
export interface Word extends Range {
  readonly text: string;
  /** The part of the template that it comes from. */
  readonly from: Range;
}

/** A prompt, parted into what the template wrote and what it copied. */
export class Reading {
  readonly trace: Trace;
  /** The prompt with the request's text and the special tokens blanked out. */
  readonly own: string;
  /** By field, in the order of first appearance. */
  readonly copied = new Map<string, Span[]>();
  #parsed: { words: Word[]; markers: Set<string> } | undefined;

  constructor(trace: Trace) {
    this.trace = trace;
    let own = "";
    for (const span of trace.spans) {
      const { origin, start, end } = span;
      if (origin.kind === "input" && !origin.key && isRequestText(origin)) append(this.copied, addressOf(origin), span);
      own += origin.kind === "input" ? "\0".repeat(end - start) : trace.text.slice(start, end);
    }
    this.own = own;
  }

  get words(): readonly Word[] {
    return this.#parse().words;
  }

  get markers(): ReadonlySet<string> {
    return this.#parse().markers;
  }

  printed(address: string): string {
    return (this.copied.get(address) ?? []).map(({ start, end }) => this.trace.text.slice(start, end)).join("");
  }

  /** What the template wrote between the pieces of a field, leaving out markers and blanks. */
  inserted(address: string): string {
    const spans = this.copied.get(address) ?? [];
    return withoutMarkers(this.own.slice(spans[0]?.start ?? 0, spans.at(-1)?.end ?? 0)).replaceAll(/[\s\0]/g, "");
  }

  #parse(): { words: Word[]; markers: Set<string> } {
    if (this.#parsed) return this.#parsed;
    const markers = new Set(markersOf(this.own));
    const { spans } = this.trace;
    const words: Word[] = [];
    let at = 0;
    for (const { 0: text, index: start } of withoutMarkers(this.own).matchAll(WORD)) {
      while ((spans[at] as Span).end <= start) at++;
      const { origin, site } = spans[at] as Span;
      words.push({ text, start, end: start + text.length, from: origin.kind === "input" ? site : origin.range });
    }
    return (this.#parsed = { words, markers });
  }
}

const readings = new WeakMap<Trace, Reading>();

export function readingOf(trace: Trace): Reading {
  const reading = readings.get(trace) ?? new Reading(trace);
  readings.set(trace, reading);
  return reading;
}
