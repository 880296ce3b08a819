import { SERVER_PATH, spanAt, valueAt } from "../conversation/paths.ts";
import type { Span } from "../jinja/trace.ts";
import type { Rendering } from "./rendering.ts";

/** What only Python's `str` writes: its constants, its quotes, and objects that were never meant to be printed. */
const PYTHON = /None|True|False|Undefined|'|<(?:Macro|Namespace)\b/g;

const DUMPED_PART = /^type(["']): ?\1text\1/;

export interface PythonText {
  readonly offset: number;
  readonly span: Span;
}

/** Places where the template printed a value that is not a string, and got Python's spelling of it. */
export function pythonSpellings(rendering: Rendering): PythonText[] {
  const computed = [...rendering.text.matchAll(PYTHON)].flatMap(({ index: offset }) => {
    const span = spanAt(rendering.trace.spans, offset);
    return span && isComputed(span, rendering) ? [{ offset, span }] : [];
  });
  if (computed.length === 0) return [];
  const calls = pythonCalls(rendering);
  return computed.filter(({ offset }) => !calls.some(({ start, end }) => start <= offset && offset < end));
}

function isComputed({ origin }: Span, { source, request }: Rendering): boolean {
  if (origin.kind !== "input") return origin.kind === "template" && !source.isLiteral(origin.range);
  const value = valueAt(request, origin.path);
  return !origin.key && (value === null || typeof value === "boolean");
}

/** Calls written as `name(key=value)` are meant to be Python. */
function pythonCalls(rendering: Rendering): { start: number; end: number }[] {
  return rendering.fields.flatMap((field) => {
    const name = field.kind === "call" ? rendering.rangeOf(field) : undefined;
    if (!name || rendering.text[name.end] !== "(") return [];
    const next = rendering.messageRange((field.message ?? 0) + 1);
    return [{ start: name.end, end: next?.start ?? rendering.text.length }];
  });
}

/** Where a list of parts is printed keys and all, and so has not been understood. */
export function dumpedParts({ trace, text }: Rendering): Span | undefined {
  return trace.spans.find(({ origin, start }) => {
    if (origin.kind !== "input") return false;
    // A part that a server wraps a string in has no place in the request.
    if (origin.path[0] === SERVER_PATH[0]) return DUMPED_PART.test(text.slice(start));
    return origin.key && origin.path[2] === "content" && origin.path[4] === "type";
  });
}
