import { clockOf } from "../../src/conversation/clock.ts";
import { auditSecurity } from "../../src/checks/security/audit.ts";
import { bareModel } from "../support/bare-model.js";

/** A small template of our own, with tools, calls and content parts. */
export const PLAIN = `
{{- bos_token }}
{%- if tools %}<|tools|>{{ tools | tojson }}<|end|>{% endif %}
{%- for message in messages %}
  {{- '<|' ~ message.role ~ '|>' }}
  {%- if message.content is string %}{{ message.content }}
  {%- else %}{% for part in message.content %}{{ part.text }}{% endfor %}{% endif %}
  {%- for call in message.tool_calls or [] %}<|call|>{{ call.function | tojson }}{% endfor %}
  {{- '<|end|>' }}
{%- endfor %}
{%- if add_generation_prompt %}<|assistant|>{% endif %}`;

export const audit = (source, variables = {}) =>
  auditSecurity({ model: bareModel(source), cases: [], variables }).findings;

export const highs = (source) => audit(source).filter(({ severity }) => severity === "high");

export const replay = (source, witness) => bareModel(source).render(witness.request, { now: clockOf(witness) });
