// Slips of the hand that leave a valid request, but not the one that was meant. Each is given as its cause and remedy.
import { REASONING_FIELDS } from "../../conversation/builders.ts";
import { isJsonObject, type JsonObject } from "../../jinja/json.ts";
import { listAt } from "../../conversation/fields.ts";
import { quote } from "../../jinja/visible.ts";
import { nearMiss } from "../../jinja/near-name.ts";
import { positionAt } from "../../jinja/position.ts";
import { fieldName } from "../../conversation/paths.ts";
import { visit as visitJson } from "jsonc-parser";
import { isScalar, visit, type Document, type Pair } from "yaml";

const MESSAGE_KEYS = ["role", "content", "name", "tool_calls", "tool_call_id", ...REASONING_FIELDS];
const REQUEST_KEYS = /^(?:expect\w*|models|add_generation_prompt|continue_final_message|chat_template_kwargs)$/i;
const ROLES = ["system", "developer", "user", "assistant", "tool"];

export function slipsInMessages({ messages }: JsonObject): string[] {
  return listAt(messages).flatMap((message, index) => {
    const slip = isJsonObject(message) ? slipIn(message) : undefined;
    return slip === undefined ? [] : [`messages[${index}] ${slip}`];
  });
}

function slipIn(message: JsonObject): string | undefined {
  const { role, content } = message;
  if (typeof content === "string" && !content.isWellFormed())
    return "holds half of a surrogate pair, which no tokenizer reads; write the whole character";
  const absent = MESSAGE_KEYS.filter((key) => !(key in message));
  for (const key of Object.keys(message).filter((each) => !MESSAGE_KEYS.includes(each))) {
    if (REQUEST_KEYS.test(key))
      return `holds ${quote(key)}, which belongs to the request; indent it as far as "messages"`;
    const meant = nearMiss(key.toLowerCase(), absent, key.length > 4 ? 2 : 0);
    if (meant !== undefined) return `has the key ${quote(key)}, which no template reads; write ${quote(meant)}`;
  }
  if (typeof role !== "string") return `has no "role"; give it one of ${ROLES.join(", ")}`;
  const meant = ROLES.includes(role) ? undefined : nearMiss(role.trim().toLowerCase(), ROLES, 1);
  return meant && `has the role ${quote(role)}; write ${quote(meant)}`;
}

export function slipsInYaml(document: Document.Parsed, text: string): string[] {
  const slips: string[] = [];
  const endsEarly = (scalar: unknown, where: string): void => {
    if (!isScalar(scalar) || !scalar.range) return;
    const { line } = positionAt(text, scalar.range[0]);
    slips.push(
      `on line ${line}, YAML ends the text ${quote(String(scalar.value))} at ${where}; put the whole text in quotes`,
    );
  };
  const isPlain = (node: unknown): boolean => isScalar(node) && node.type === "PLAIN" && node.value !== null;
  const readsAsText = ({ key, value }: Pair): boolean =>
    /[^a-z_]/.test(String(key)) ||
    (!MESSAGE_KEYS.includes(String(key)) && isPlain(value) && String(value).includes(" "));
  visit(document, {
    Map(_, map) {
      const textKey = map.has("role") ? "content" : map.get("type") === "text" ? "text" : undefined;
      const cut = map.items.find(({ key, value }, index) => {
        const next = map.items[index + 1];
        if (!map.flow || !next || !isPlain(value)) return false;
        // What follows the comma becomes a key: with no value, or, if it holds a colon, one that no message has.
        return next.value === null || (String(key) === textKey && readsAsText(next));
      });
      endsEarly(cut?.value, "the comma");
    },
    Scalar(_, scalar) {
      if (isPlain(scalar) && /^[ \t]+#[^\s#]/.test(text.slice(scalar.range?.[1], scalar.range?.[2])))
        endsEarly(scalar, 'the "#"');
    },
  });
  return slips;
}

/** YAML refuses a repeated key itself. */
export function slipsInJson(text: string): string[] {
  const slips: string[] = [];
  const open: Set<string>[] = [];
  visitJson(text, {
    onObjectBegin: () => void open.push(new Set()),
    onObjectEnd: () => void open.pop(),
    onObjectProperty(key, _offset, _length, _line, _column, pathOf) {
      if (open.at(-1)?.has(key))
        slips.push(`${fieldName([...pathOf(), key])} is written twice, and only the last counts; keep one`);
      open.at(-1)?.add(key);
    },
  });
  return slips;
}
