import { SAMPLES } from "../../../conversation/samples.ts";
import { USUAL_SWITCHES } from "../../../probe/reasoning-controls.ts";
import { withVariables } from "../../../conversation/messages.ts";
import { mentionOf, type Rule } from "../rule.ts";

export const switchIgnored: Rule = {
  id: "switch-ignored",
  severity: "low",
  repair: "Pass the template's own variable in `variables:`, or make the template read the usual one too.",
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
};
