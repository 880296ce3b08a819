// One small ChatML model, and what the real transformers makes of it.
import { parseJson, stringifyJson } from "../../src/chat/json.ts";
import { fixedClock } from "../../src/conversation/clock.ts";
import { EnginePool } from "../../src/engines/pool.ts";
import { execFileSync } from "node:child_process";
import { readFileSync } from "node:fs";
import { corpusPath } from "../support/corpus.js";
import { references } from "../support/references.js";
import { scratchFolder } from "../support/scratch.js";

export const BOS = "<|endoftext|>";
export const REFUSAL = "This model takes no secrets";

export const TEMPLATE = `{{- bos_token }}
{%- for message in messages %}
  {%- if message.content == 'secret' %}{{ raise_exception('${REFUSAL}') }}{% endif %}
  {{- '<|im_start|>' + message.role + '\\n' + message.content }}
  {%- for call in message.tool_calls or [] %}
    {{- call.function.name + call.function.arguments | tojson }}
  {%- endfor %}
  {{- '<|im_end|>\\n' }}
{%- endfor %}
{%- if add_generation_prompt %}{{ '<|im_start|>assistant\\n' }}{% endif %}`;

export const user = (content) => ({ role: "user", content });
export const prompt = (...messages) => ({ messages, add_generation_prompt: true });

export function called(args) {
  const call = { id: "call00001", type: "function", function: { name: "weigh", arguments: parseJson(args) } };
  const result = { role: "tool", tool_call_id: call.id, content: "ok" };
  return prompt(user("Weigh it."), { role: "assistant", content: "", tool_calls: [call] }, result);
}

export function modelFolder(template = TEMPLATE, more = {}) {
  const read = (name) => readFileSync(corpusPath("faults/model", name), "utf8");
  const files = ["tokenizer.json", "tokenizer_config.json", "generation_config.json"].map((name) => [name, read(name)]);
  return scratchFolder({ ...Object.fromEntries(files), "chat_template.jinja": template, ...more });
}

const REFERENCE = `
import json, sys, transformers
tokenizer = transformers.AutoTokenizer.from_pretrained(sys.argv[1])
def answer(request):
    try:
        text = tokenizer.apply_chat_template(request.pop("messages"), tokenize=False, **request)
    except Exception as error:
        return {"error": str(error)}
    return {"text": text, "ids": tokenizer.encode(text, add_special_tokens=False)}
print(json.dumps({name: answer(request) for name, request in json.load(sys.stdin).items()}))`;

/** By case name, from transformers itself. */
export function referenceGoldens(folder, requests) {
  const options = { input: stringifyJson(requests), encoding: "utf8", stdio: "pipe" };
  return new Map(
    Object.entries(JSON.parse(execFileSync(references.baselinePython, ["-c", REFERENCE, folder], options))),
  );
}

export function subjectOf(model, requests, kind = "user") {
  return { model, cases: Object.entries(requests).map(([name, request]) => ({ name, kind, request })), variables: {} };
}

export async function runOn(settings, { model, cases }) {
  const pool = new EnginePool();
  try {
    const timed = cases.map((each) => ({ ...each, now: fixedClock() }));
    return await pool.run({ name: settings.type, ...settings }, model, timed);
  } finally {
    await pool.close();
  }
}
