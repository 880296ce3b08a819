/** What a value may be, or be made from. Flags combine with `|`. */
export const Taint = {
  none: 0,
  conversation: 1 << 0,
  message: 1 << 1,
  /** A message's `content`, which is text or a list of parts. */
  content: 1 << 2,
  part: 1 << 3,
  text: 1 << 4,
  /** The tools or calls, or one of them. */
  tool: 1 << 5,
  toolName: 1 << 6,
  arguments: 1 << 7,
  /** A number made from text, such as its length. */
  measure: 1 << 8,
  /** A number that grows with the conversation. */
  count: 1 << 9,
  clock: 1 << 10,
  /** The `loop` of a loop over the conversation. */
  loop: 1 << 11,
  /** A namespace or dict of the template's own. Its members are followed by name. */
  record: 1 << 12,
  /** Any other variable of the request. */
  variable: 1 << 13,
} as const;

export const WORDING = Taint.content | Taint.text | Taint.toolName;
export const NUMBERS = Taint.measure | Taint.count | Taint.clock;
export const STEERING = WORDING | NUMBERS;
export const REQUEST_DATA = Taint.conversation | Taint.message | Taint.part | Taint.tool | Taint.arguments;

const TEXT_FIELDS = new Set(["text", "reasoning_content", "reasoning", "thinking"]);
const LOOP_COUNTERS = new Set(["index", "index0", "revindex", "revindex0", "length"]);

const when = (condition: unknown, taint: number): number => (condition ? taint : Taint.none);

export function globalTaint(name: string): number {
  if (name === "messages") return Taint.conversation;
  if (name === "strftime_now") return Taint.clock;
  return name === "tools" ? Taint.tool : Taint.variable;
}

function messageField(name: string): number {
  if (name === "content") return Taint.content;
  return name === "tool_calls" ? Taint.tool : when(TEXT_FIELDS.has(name), Taint.text);
}

function toolField(name: string): number {
  if (name === "name") return Taint.toolName;
  return name === "arguments" ? Taint.arguments : when(name === "function", Taint.tool);
}

export function fieldTaint(object: number, name: string): number {
  return (
    when(object & Taint.message, messageField(name)) |
    when(object & (Taint.part | Taint.content) && name === "text", Taint.text) |
    when(object & Taint.tool, toolField(name)) |
    when(object & Taint.arguments, Taint.text) |
    when(object & Taint.loop && LOOP_COUNTERS.has(name), Taint.count) |
    when(object & Taint.loop && (name === "previtem" || name === "nextitem"), Taint.message) |
    (object & Taint.variable)
  );
}

/** A list of the template's own has the taint of its items, so most taints pass to an element unchanged. */
export function elementTaint(list: number): number {
  return (
    (list & ~(Taint.conversation | Taint.content)) |
    when(list & Taint.conversation, Taint.message) |
    when(list & Taint.content, Taint.part)
  );
}

export function listTaint(item: number): number {
  return (
    (item & ~(Taint.message | Taint.content)) |
    when(item & Taint.message, Taint.conversation) |
    when(item & Taint.content, Taint.text)
  );
}

export function printedTaint(value: number): number {
  const whole = Taint.conversation | Taint.message | Taint.content | Taint.arguments;
  return (
    (value & (Taint.text | Taint.toolName | NUMBERS | Taint.variable)) |
    when(value & whole, Taint.text) |
    when(value & Taint.tool, Taint.toolName)
  );
}

export function measuredTaint(value: number): number {
  return (value & NUMBERS) | when(value & WORDING, Taint.measure) | when(value & Taint.conversation, Taint.count);
}
