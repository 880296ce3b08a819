import { REASONING_FIELDS } from "../../conversation/builders.ts";
import { GLOBAL_NAMES } from "../../jinja/runtime/globals.ts";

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
  /** A dict or namespace with the request's text for a key. Asking it for a name compares that text. */
  keyed: 1 << 14,
  /** A tool's `parameters`, or a schema within them. */
  schema: 1 << 15,
  /** A schema's `properties`, whose keys the request chooses. */
  properties: 1 << 16,
  /** Text in a tool's definition, such as a parameter's name, or the name on a message. */
  label: 1 << 17,
  /** A call's id, or anything made from one. */
  id: 1 << 18,
  documents: 1 << 19,
  /** A number that grows with a list other than the conversation: tools, calls, parameters, parts or documents. */
  amount: 1 << 20,
  /** The `loop` of a loop over such a list. */
  listLoop: 1 << 21,
  /** A role, or the type of a part, a tool or a schema. */
  kind: 1 << 22,
  document: 1 << 23,
  /** The `loop` of a loop over the lines, words or characters of a text. */
  textLoop: 1 << 24,
} as const;

export const WORDING = Taint.content | Taint.text | Taint.toolName;
export const NUMBERS = Taint.measure | Taint.count | Taint.amount | Taint.clock;
export const STEERING = WORDING | NUMBERS;
export const REQUEST_DATA = Taint.conversation | Taint.message | Taint.part | Taint.tool | Taint.arguments;
/** Templates match these with each other all the time. Only a comparison with the template's own text is of note. */
export const LABELS = Taint.properties | Taint.label | Taint.id;
/** Dicts whose keys the request chooses. */
export const NAMED = Taint.arguments | Taint.properties | Taint.keyed;
export const LISTS = Taint.tool | Taint.toolName | Taint.arguments | Taint.properties | Taint.label | Taint.documents;

/** Whatever holds text that the request's author wrote. */
export const SAID = WORDING | REQUEST_DATA | LABELS | Taint.schema | Taint.documents | Taint.document;

const REQUEST_WORDS = new Set([
  ...REASONING_FIELDS,
  ...`role content name type text id function arguments parameters tool_calls tool_call_id strict
    image image_url video video_url audio audio_url input_audio url
    description properties required items enum nullable default title format examples const pattern
    anyof oneof allof $ref $defs definitions additionalproperties minimum maximum minlength maxlength minitems maxitems
    string number integer boolean object array any null none unknown true false date date-time time uri email uuid`.split(
    /\s+/,
  ),
]);

/** A key that requests have, or a type that they name. */
export const isRequestWord = (word: string): boolean => REQUEST_WORDS.has(word.toLowerCase());

const SCHEMA_LABELS = new Set("required enum const default examples title description format pattern".split(" "));
const TEXT_FIELDS = new Set(["text", ...REASONING_FIELDS]);
const ADDRESSES = /^(?:\w+_)?url$/;
const LOOP_COUNTERS = new Set(["index", "index0", "revindex", "revindex0", "length"]);

const when = (condition: unknown, taint: number): number => (condition ? taint : Taint.none);

const SUPPLIED =
  /^(messages|tools|documents|add_generation_prompt|continue_final_message|(bos|eos|unk|pad|sep|cls|mask)_token)$/;

/** A variable that is there only if the request sets it. */
export const isFreeVariable = (name: string): boolean => !GLOBAL_NAMES.has(name) && !SUPPLIED.test(name);

export function globalTaint(name: string): number {
  if (name === "messages") return Taint.conversation;
  if (name === "strftime_now") return Taint.clock;
  if (name === "documents") return Taint.variable | Taint.documents;
  return name === "tools" ? Taint.tool : Taint.variable;
}

function messageField(name: string): number {
  if (name === "content") return Taint.content;
  if (name === "tool_call_id") return Taint.id;
  if (name === "name") return Taint.label;
  return name === "tool_calls" ? Taint.tool : when(TEXT_FIELDS.has(name), Taint.text);
}

function toolField(name: string): number {
  if (name === "name") return Taint.toolName;
  if (name === "id") return Taint.id;
  if (name === "description") return Taint.label;
  if (name === "parameters") return Taint.schema;
  return name === "arguments" ? Taint.arguments : when(name === "function", Taint.tool);
}

function schemaField(name: string): number {
  if (name === "properties") return Taint.properties;
  return SCHEMA_LABELS.has(name) ? Taint.label : when(name !== "type", Taint.schema);
}

export function fieldTaint(object: number, name: string): number {
  return (
    when(object & Taint.message, messageField(name)) |
    when(
      object & (REQUEST_DATA | Taint.schema) & ~Taint.arguments && (name === "role" || name === "type"),
      Taint.kind,
    ) |
    when(object & Taint.part && ADDRESSES.test(name), Taint.label | Taint.part) |
    when(object & Taint.document, Taint.text) |
    when(object & (Taint.part | Taint.content) && name === "text", Taint.text) |
    when(object & Taint.tool, toolField(name)) |
    when(object & Taint.arguments, Taint.text) |
    when(object & Taint.schema, schemaField(name)) |
    when(object & Taint.properties, Taint.schema) |
    when(object & Taint.listLoop && LOOP_COUNTERS.has(name), Taint.amount) |
    when(object & Taint.textLoop && LOOP_COUNTERS.has(name), Taint.measure) |
    when(object & Taint.loop && LOOP_COUNTERS.has(name), Taint.count) |
    when(object & Taint.loop && (name === "previtem" || name === "nextitem"), Taint.message) |
    (object & Taint.variable)
  );
}

/** A list of the template's own has the taint of its items, so most taints pass to an element unchanged. */
export function elementTaint(list: number): number {
  return (
    (list & ~(Taint.conversation | Taint.content | Taint.properties | Taint.documents)) |
    when(list & Taint.properties, Taint.label | Taint.schema) |
    when(list & Taint.conversation, Taint.message) |
    when(list & Taint.documents, Taint.document) |
    when(list & Taint.content, Taint.part)
  );
}

/** In `for name, schema in properties.items()`, each gets its own half. */
export function unpackedTaint(tuple: number, index: number): number {
  const item = elementTaint(tuple);
  return item & Taint.schema ? item & ~(index === 0 ? Taint.schema : Taint.label) : item;
}

export function listTaint(item: number): number {
  return (
    (item & ~(Taint.message | Taint.content)) |
    when(item & Taint.message, Taint.conversation) |
    when(item & Taint.content, Taint.text)
  );
}

export function printedTaint(value: number): number {
  const whole = Taint.conversation | Taint.message | Taint.content | Taint.arguments | Taint.documents | Taint.document;
  return (
    (value & (Taint.text | Taint.toolName | NUMBERS | Taint.variable | Taint.label | Taint.id | Taint.kind)) |
    when(value & (Taint.schema | Taint.properties), Taint.label) |
    when(value & whole, Taint.text) |
    when(value & Taint.tool, Taint.toolName)
  );
}

export function measuredTaint(value: number): number {
  return (
    (value & (NUMBERS | Taint.id)) |
    when(value & (WORDING | Taint.label), Taint.measure) |
    when(value & Taint.conversation, Taint.count) |
    when(value & (LISTS | Taint.content), Taint.amount)
  );
}

/** What a dict gets from its keys. Its items are those keys. */
export function keyedTaint(keys: number): number {
  const wording = keys & (WORDING | LABELS) ? printedTaint(keys) & (WORDING | LABELS) : Taint.none;
  return wording | when(wording, Taint.keyed);
}
