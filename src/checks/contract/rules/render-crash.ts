import { PROBES } from "../../profile/conversations.ts";
import { failureOf, type Fault, type Rule } from "../rule.ts";

export const renderCrash: Rule = {
  id: "render-crash",
  severity: "medium",
  repair: "Handle this form of input, or refuse it on purpose with raise_exception and a message that says why.",
  inTemplate(context) {
    const { prober, samples } = context;
    if (prober.renderer.sources.size === 0) return [];
    if (samples.every(({ rendering }) => !rendering)) {
      const plain = prober.probe(PROBES.plain);
      const reason = "refusal" in plain.result ? plain.result.refusal.message : "";
      const message = `no conversation renders, so no contract could be checked: ${reason}`;
      const repair = "Correct the template, or pass what it needs in `variables:`.";
      return [
        {
          message,
          repair,
          key: "",
          site: failureOf(plain, context),
          request: plain.request,
          blocks: true,
          severity: "high",
        },
      ];
    }
    // A user's case that does not render fails its own expectation.
    return samples.flatMap((sample): Fault[] => {
      const { result, request, own } = sample;
      if (own || "value" in result || !("kind" in result.refusal) || result.refusal.kind === "raised") return [];
      const { message, range } = result.refusal;
      const site = failureOf(sample, context);
      const key =
        "copy" in site ? prober.renderer.sources.get(site.copy)?.text.slice(range.start, range.end) : undefined;
      return [{ message: `a valid conversation crashes the template: ${message}`, key: key ?? message, site, request }];
    });
  },
};
