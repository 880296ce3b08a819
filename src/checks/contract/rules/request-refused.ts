import { defineRule } from "../../rule.ts";
import type { ContractSearch, Fault, NamedProbe } from "../rule.ts";
import { chatml, SOUND } from "../../example.ts";
import { RARE_SAMPLES, SAMPLES } from "../../../conversation/samples.ts";
import { Prober, type Probe } from "../../../probe/prober.ts";
import { failureOf } from "../../../probe/blame.ts";
import { TemplateError } from "../../../jinja/errors.ts";
import { quote } from "../../../jinja/visible.ts";
import { normalizeNewlines } from "../../../jinja/position.ts";
import { isUnserved } from "../../../servers/body.ts";
import { calls } from "../../../jinja/analysis/operation.ts";
import { contains } from "../../../explore/decisions.ts";
import { requestsReaching } from "../../../explore/refusals.ts";
import { requiredProbes } from "../../../probe/required.ts";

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
    return [...ours, ...searched(prober, ours)].flatMap((probe) => refusalOf(probe, prober) ?? []);
  },
});

/** A probe for each `raise_exception` that none of `probes` reaches, where a search finds one. */
function searched(prober: Prober, probes: readonly Probe[]): Probe[] {
  const { model, sources, variables } = prober.renderer;
  const starts = [SAMPLES.systemDialogue, SAMPLES.answered, RARE_SAMPLES.image].map((each) => prober.spell(each));
  return [...sources].flatMap(([copy, { nodes }]) => {
    const ends = probes.flatMap((probe) => {
      const site = probe.rendering ? undefined : failureOf(probe, prober);
      return site && "copy" in site && site.copy === copy ? [site.range] : [];
    });
    const open = nodes.filter((node) => calls(node, "raise_exception") && !ends.some((end) => contains(node, end)));
    if (open.length === 0) return [];
    const agents = requiredProbes(prober, ["agent"]).map(({ purpose: _purpose, ...probe }) => probe);
    return [
      ...agents,
      ...requestsReaching(open, model.compiled(copy), variables, starts).map((request) => prober.send(request)),
    ];
  });
}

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
