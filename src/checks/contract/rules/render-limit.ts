import { failureOf } from "../../../probe/blame.ts";
import { defineRule } from "../../rule.ts";
import type { ContractSearch } from "../rule.ts";
import { chatml, SOUND } from "../../example.ts";

export const renderLimit = defineRule<ContractSearch>({
  check: "contract",
  id: "render-limit",
  severity: "high",
  since: 1,
  finds: "A render that passes one of the engine's limits, or writes far more text than the request holds.",
  why: "One request can stall a server, and nothing more of the template can be probed.",
  repair: "Find the loop or repetition that runs away. No real template comes near these limits.",
  faulty: { template: chatml({ start: "{{ ' ' * 200000 if messages | length > 20 }}" }) },
  sound: SOUND,
  inTemplate(context) {
    const { overload } = context.prober.renderer;
    if (!overload) return [];
    const { request, refusal } = overload;
    const site = failureOf({ request, result: { refusal }, rendering: undefined }, context.prober);
    return [
      {
        message: `the contracts could not be checked: a render went ${refusal.message}`,
        key: "",
        site,
        request,
        blocks: true,
      },
    ];
  },
});
