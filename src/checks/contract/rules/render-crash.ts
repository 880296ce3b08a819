import type { ChatRequest } from "../../../chat/request.ts";
import { SAMPLES, SCHEMA_SAMPLES } from "../../../conversation/samples.ts";
import { failureOf } from "../../../probe/blame.ts";
import type { Context, ContractSearch, Fault } from "../rule.ts";
import { defineRule } from "../../rule.ts";
import { chatml } from "../../example.ts";

/** Forms of input that fail in several places of a template for one reason. */
const FORMS: Record<string, readonly ChatRequest[]> = {
  "content given as text parts": [
    SAMPLES.onePart,
    SAMPLES.twoParts,
    SAMPLES.allParts,
    SAMPLES.replyParts,
    SAMPLES.resultParts,
  ],
  "a call with null or absent content": [SAMPLES.nullContent, SAMPLES.absentContent],
  "an empty or null tool_calls": [SAMPLES.emptyCalls, SAMPLES.nullCalls],
  "a call with its arguments as a JSON string": [SAMPLES.stringArguments],
  "a tool result given as an object": [SAMPLES.resultObject],
  "a valid tool schema": Object.values(SCHEMA_SAMPLES),
};

export const renderCrash = defineRule<ContractSearch>({
  check: "contract",
  id: "render-crash",
  severity: "medium",
  since: 1,
  finds: "An error that the template did not raise on purpose.",
  why: "A valid request gets an error that tells its sender nothing.",
  repair: "Handle this form of input, or refuse it on purpose with raise_exception and a message that says why.",
  faulty: { template: chatml({ content: "{{ m.content + '\\n' }}" }) },
  sound: { template: chatml({ content: "{{ m.content ~ '\\n' }}" }) },
  inTemplate(context) {
    const { prober, samples } = context;
    if (prober.renderer.sources.size === 0) return [];
    if (samples.every(({ rendering }) => !rendering)) return [nothingRenders(context)];
    const faults = new Map<number, Fault>();
    for (const probe of prober.all()) {
      const { result, request } = probe;
      if ("value" in result || !("kind" in result.refusal) || result.refusal.kind === "raised") continue;
      const { message, range } = result.refusal;
      if (faults.has(range.start)) continue;
      const [form] = Object.entries(FORMS).find(([, all]) => all.some((each) => prober.probe(each) === probe)) ?? [];
      faults.set(range.start, {
        message: `${form ?? "a valid conversation"} crashes the template: ${message}`,
        key: form ?? message,
        site: failureOf(probe, context.prober),
        request,
        // Servers send a result as text.
        ...(probe === prober.probe(SAMPLES.resultObject) && { severity: "low" }),
      });
    }
    return [...faults.values()];
  },
});

function nothingRenders(context: Context): Fault {
  const plain = context.prober.probe(SAMPLES.plain);
  const reason = "refusal" in plain.result ? plain.result.refusal.message : "";
  return {
    message: `no conversation renders, so no contract could be checked: ${reason}`,
    repair: "Correct the template, or pass what it needs in `variables:`.",
    key: "",
    site: failureOf(plain, context.prober),
    request: plain.request,
    blocks: true,
    severity: "high",
  };
}
