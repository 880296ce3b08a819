import { SAMPLES } from "../../../conversation/samples.ts";
import { USUAL_SWITCHES } from "../../../probe/reasoning-controls.ts";
import { withVariables } from "../../../conversation/messages.ts";
import { mentionOf } from "../../../probe/blame.ts";
import { defineRule } from "../../rule.ts";
import type { ContractSearch } from "../rule.ts";
import { chatml } from "../../example.ts";

export const switchIgnored = defineRule<ContractSearch>({
  check: "contract",
  id: "switch-ignored",
  severity: "low",
  since: 1,
  finds: "`enable_thinking` doing nothing in a template that names it or has another switch.",
  why: "Servers and clients set that name, so their requests to switch reasoning off are ignored.",
  repair: "Pass the template's own variable in `variables:`, or make the template read the usual one too.",
  faulty: { template: chatml({ start: "{% if use_reasoning %}<think>{% endif %}" }) },
  sound: { template: chatml({ start: "{% if enable_thinking %}<think>{% endif %}" }) },
  inTemplate({ prober }) {
    const { toggle } = prober.reasoning;
    const plain = prober.render(SAMPLES.plain);
    const [usual = ""] = USUAL_SWITCHES;
    if (!plain || (toggle === undefined ? !plain.source.variables.has(usual) : USUAL_SWITCHES.includes(toggle)))
      return [];
    const instead = toggle === undefined ? "although the template names it" : `the template's switch is ${toggle}`;
    const message = `${usual}, which servers set, does not change the prompt: ${instead}`;
    return [
      {
        message,
        key: "",
        site: mentionOf(plain, toggle ?? usual),
        request: withVariables(plain.request, { [usual]: false }),
      },
    ];
  },
});
