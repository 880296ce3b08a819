import { basename } from "node:path";
import type { ChatRequest } from "../../chat/request.ts";
import { withTextParts } from "../../conversation/messages.ts";
import { SAMPLES } from "../../conversation/samples.ts";
import type { TemplateCopy } from "../../model/model.ts";
import { fidelity } from "../../probe/profile/fact.ts";
import type { ContentFormat } from "../../servers/openai.ts";
import { contentFormat } from "../../servers/vllm/content-format.ts";
import { note, warning, type Advice, type Launch } from "./advice.ts";

const topic = "template";

/** `copy` renders a request that has no tools. */
export function templateAdvice({ server, prober }: Launch, copy: TemplateCopy): Advice[] {
  const { kind, templates } = prober.renderer.model.files;
  const isLlama = server.name === "llama-server";
  const isGiven = copy.role === "override" || kind === "template";
  const isAlone = isGiven || templates.filter(({ role }) => role === "loaded").length === 1;
  // A path into the Hub's cache would mean nothing on the machine that serves.
  if (isGiven || (isAlone && !copy.embedded && kind !== "hub")) {
    const reason = isGiven
      ? "the template that these flags were chosen for"
      : "the template that transformers loads, whatever other copies there are";
    const misread = server.name === "sglang" && !copy.file.endsWith(".jinja");
    return [
      { topic, flag: isLlama ? "--chat-template-file" : "--chat-template", value: copy.file, reason },
      ...(misread
        ? [warning(topic, "SGLang reads a template as Jinja only if its name ends in .jinja: rename it")]
        : []),
    ];
  }
  const place = kind === "gguf" ? "the GGUF's header" : basename(copy.file);
  const loads = isLlama && kind !== "gguf" ? "a conversion to GGUF takes" : "the server takes";
  const why = isAlone ? `${loads} it from ${place}` : "the model has several, and a flag would put one in place of all";
  const rival = templates.find(({ role, pin }) => role === "processor" && pin !== copy.pin);
  return [
    note(topic, `no flag for the template: ${why}`),
    ...(rival
      ? [
          warning(
            topic,
            `${basename(rival.file)} holds another template, which the server may prefer: make them the same`,
          ),
        ]
      : []),
  ];
}

const TEXTS = [SAMPLES.plain, SAMPLES.system, SAMPLES.dialogue, SAMPLES.spokenCall];

/** vLLM hands over a tool's result as a string in either format. */
function inFormat(request: ChatRequest, format: ContentFormat): ChatRequest {
  if (format === "string") return request;
  const { messages } = withTextParts(request);
  return {
    ...request,
    messages: request.messages.map((given, index) => (given["role"] === "tool" ? given : (messages[index] ?? given))),
  };
}

/** The format that vLLM detects, unless the template carries more conversations in the other. */
export function contentFormatAdvice({ prober }: Launch, copy: TemplateCopy): Advice {
  const detected = contentFormat(prober.renderer.model.compiled(copy));
  const other = detected === "string" ? "openai" : "string";
  const carried = (format: ContentFormat): number =>
    TEXTS.filter((request) => fidelity(prober.send(inFormat(request, format))).value === "kept").length;
  const value = carried(other) > carried(detected) ? other : detected;
  const form = value === "string" ? "as one string" : "as a list of parts";
  const reason =
    value === detected
      ? `hands the template each message's content ${form}, as vLLM would detect`
      : `hands the template each message's content ${form}; with ${detected}, which vLLM would detect, the template loses or garbles plain text`;
  return { topic: "content-format", flag: "--chat-template-content-format", value, reason };
}
