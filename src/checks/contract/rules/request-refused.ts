import { defineRule } from "../../rule.ts";
import type { ContractSearch, Fault, NamedProbe } from "../rule.ts";
import { chatml, SOUND } from "../../example.ts";
import { RARE_SAMPLES } from "../../../conversation/samples.ts";
import { Prober } from "../../../probe/prober.ts";
import { failureOf } from "../../../probe/blame.ts";
import { TemplateError } from "../../../jinja/errors.ts";
import { quote } from "../../../jinja/visible.ts";
import { normalizeNewlines } from "../../../jinja/position.ts";
import { isUnserved } from "../../../servers/body.ts";

const NO_TOOLS = "{{ raise_exception('No tools') if tools }}";

export const requestRefused = defineRule<ContractSearch>({
  check: "contract",
  id: "request-refused",
  severity: "low",
  since: 2,
  finds:
    "Each `raise_exception` that a request can reach, and each refusal of a conversation that the model's purpose needs.",
  why: "The application gets an error in place of a reply.",
  repair: "None is needed unless the application sends such requests. If it does, print them instead of raising.",
  faulty: { template: chatml({ start: NO_TOOLS }), config: { for: "agent" } },
  sound: { ...SOUND, config: { for: "agent" } },
  inTemplate({ prober, samples, skip }) {
    // A template that renders nothing has one fault, which another rule names.
    if (samples.every(({ rendering }) => !rendering)) return [];
    for (const { purpose, what, result } of samples) {
      if (purpose && "refusal" in result && isUnserved(result))
        skip(`${what} is not checked: ${result.refusal.message}`);
    }
    const ours = [...samples.filter(({ own }) => !own), prober.probe(RARE_SAMPLES.unknownRole)];
    return ours.flatMap((probe) => refusalOf(probe, prober) ?? []);
  },
});

function refusalOf(probe: NamedProbe, prober: Prober): Fault | undefined {
  const { result, request, what, mayRefuse } = probe;
  if ("value" in result) return undefined;
  const { refusal } = result;
  const purpose = mayRefuse ? undefined : probe.purpose;
  const site = failureOf(probe, prober);
  if (!(refusal instanceof TemplateError)) {
    if (!purpose) return undefined;
    const repair = "Use a template that takes such requests, or leave this purpose out.";
    return { message: `${what} is refused: ${refusal.message}`, key: refusal.message, site, request, purpose, repair };
  }
  if (refusal.kind !== "raised" || !("copy" in site)) return undefined;
  const { start, end } = refusal.range;
  return {
    message: `the template refuses ${what ?? "a request"}: ${quote(refusal.message, 200)}`,
    key: normalizeNewlines(site.copy.text).slice(start, end),
    site,
    request,
    purpose,
    ...(purpose && { repair: `On line ${refusal.line}, print ${what} instead of raising.` }),
  };
}
