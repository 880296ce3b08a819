import { faultOf, type RowFault } from "./rule.ts";
import type { Refusal } from "../../chat/attempt.ts";
import { TemplateError } from "../../jinja/errors.ts";
import { requestRefused } from "../contract/rules/request-refused.ts";
import { renderCrash } from "../contract/rules/render-crash.ts";
import { quote } from "../../jinja/visible.ts";
import { normalizeNewlines } from "../../jinja/position.ts";

const PYTHON_TYPE = /^(?:str|int|float|bool|list|dict|tuple|NoneType|None|Undefined)(?: object)?$/;

/** A refusal as a problem. Its own message may quote the row, so only what the template spells is kept of it. */
export function refusalFault(refusal: Refusal, source = ""): RowFault {
  const detail = refusal.message;
  if (!(refusal instanceof TemplateError)) {
    const message = unquoted(detail, source).replaceAll(/\[\d+\]/g, "[]");
    return faultOf(requestRefused, { message, detail, repair: "Correct these requests." });
  }
  const { kind, line, range, problem } = refusal;
  if (kind !== "raised")
    return faultOf(renderCrash, { message: `the template crashes: ${unquoted(problem, source)}`, detail, line });
  const said = source.includes(detail) ? quote(detail, 200) : normalizeNewlines(source).slice(range.start, range.end);
  const repair = `Change these requests, or on line ${line} print them instead of raising.`;
  return faultOf(requestRefused, { message: `the template refuses the request: ${said}`, detail, line, repair });
}

function unquoted(message: string, source: string): string {
  return message.replaceAll(/"(?:[^"\\]|\\.)*"|(?<!\w)'(?:[^'\\]|\\.)*'/g, (quoted) => {
    const text = quoted.slice(1, -1);
    return source.includes(text) || PYTHON_TYPE.test(text) || REQUEST_WORDS.has(text) ? quoted : "…";
  });
}

const REQUEST_WORDS = new Set([
  "messages",
  "tools",
  "documents",
  "content",
  "role",
  "arguments",
  "add_generation_prompt",
  "continue_final_message",
  "chat_template_kwargs",
]);
