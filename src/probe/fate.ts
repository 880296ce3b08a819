import type { Range } from "../jinja/syntax/ast.ts";
import type { Span } from "../jinja/trace.ts";
import { stripSpace } from "../jinja/text/whitespace.ts";
import { MARKER, markersOf } from "../conversation/markers.ts";
import type { Field } from "../conversation/fields.ts";

/** What became of a field's text. */
export type Fate =
  | "intact"
  | "lost"
  /** Escaped as a JSON string once more than its place calls for. */
  | "json-escaped"
  /** Put between JSON's quotes with its own quotes left as they are. */
  | "unescaped"
  | "html-escaped"
  | "ascii-escaped"
  | "altered";

interface Prompt {
  readonly text: string;
  spansOf(field: Field): readonly Span[];
  rangeOf(field: Field): Range | undefined;
}

export const HTML_ENTITY = /&(?:amp|lt|gt|quot|#\d+|#x[\da-f]+);/gi;
const UNICODE_ESCAPE = /\\u[\da-f]{4}/gi;

const jsonEscaped = (text: string): string => JSON.stringify(text).slice(1, -1);
const withoutSpace = (text: string): string => text.replaceAll(/\s+/g, "");
const count = (text: string, pattern: RegExp): number => text.match(pattern)?.length ?? 0;

/** As nearly every field is, which spares it the search for markers. */
function isVerbatim({ text }: Field, prompt: Prompt, range: Range | undefined): boolean {
  const printed = range && prompt.text.slice(range.start, range.end);
  return printed === text || printed === stripSpace(text);
}

export function fateOf(field: Field, prompt: Prompt): Fate {
  const range = prompt.rangeOf(field);
  if (isVerbatim(field, prompt, range) && !(field.nested && field.text.includes('"'))) return "intact";
  const pieces = requiredPieces(field);
  if (pieces.length === 0) return "intact";
  if (!range) return "lost";
  const printed = prompt.text.slice(range.start, range.end);
  const holds = (spell: (piece: string) => string, text = printed): boolean =>
    pieces.every((piece) => text.includes(spell(piece)));

  if (holds((piece) => piece)) {
    const quoted = prompt.text[range.start - 1] === '"' && prompt.text[range.end] === '"';
    return field.nested && quoted && printed === field.text && printed.includes('"') ? "unescaped" : "intact";
  }
  if (holds(jsonEscaped)) {
    const isMember =
      field.kind !== "argument" && prompt.text.slice(Math.max(0, range.start - 8), range.start).match(/":\s*"$/);
    return field.nested || isMember ? "intact" : "json-escaped";
  }
  // An escape that `replace` wrote belongs to the template, so at either end it lies outside the range.
  const around = prompt.text.slice(Math.max(0, range.start - 6), range.end + 6);
  if (count(around, HTML_ENTITY) > count(field.text, HTML_ENTITY)) return "html-escaped";
  if (count(around, UNICODE_ESCAPE) > count(field.text, UNICODE_ESCAPE)) return "ascii-escaped";
  if (holds((piece) => jsonEscaped(jsonEscaped(piece)))) return "json-escaped";
  // Descriptions may be laid out anew, and Python's quoting of a value is judged by the rule on its spelling.
  const loosely = (text: string): string => withoutSpace(text.replaceAll(/\\[nrt]|\\/g, ""));
  return field.nested && holds(loosely, loosely(printed)) ? "intact" : "altered";
}

/**
 * A template may trim a text and defuse the markers in it. It may also take reasoning out of a reply, so only
 * what follows the last closing tag is required of content.
 */
function requiredPieces({ text, kind }: Field): string[] {
  const closer = kind === "content" ? [...text.matchAll(MARKER)].findLast(([tag]) => /^.\/|\|>$/.test(tag)) : undefined;
  const required = closer ? text.slice(closer.index + closer[0].length) : text;
  return required.split(MARKER).map(stripSpace).filter(Boolean);
}

/**
 * The first stretch of a text that the prompt lacks, though `fateOf` excuses it as reasoning. Only a block that opens
 * a reply is that for certain.
 */
export function cutText(field: Field, prompt: Prompt): string | undefined {
  if (field.kind !== "content" || isVerbatim(field, prompt, prompt.spansOf(field)[0])) return undefined;
  const text = field.text.trimStart();
  const [opener, closer] = field.role === "assistant" ? markersOf(text) : [];
  const opensWithBlock = opener && closer && opener !== closer && text.startsWith(opener);
  const required = opensWithBlock ? text.slice(text.indexOf(closer) + closer.length) : text;
  const printed = prompt
    .spansOf(field)
    .map(({ start, end }) => prompt.text.slice(start, end))
    .join("");
  return required
    .split(MARKER)
    .map(stripSpace)
    .find((piece) => !printed.includes(piece) && !printed.includes(jsonEscaped(piece)));
}
