import type { Json } from "../../../jinja/json.ts";
import { withVariables } from "../../../conversation/messages.ts";
import { Renderer } from "../../../probe/renderer.ts";
import type { Context, ContractSearch, Fault } from "../rule.ts";
import { chatml } from "../../example.ts";
import { defineRule } from "../../rule.ts";
import { nearMiss } from "../../../jinja/near-name.ts";

const THINKING = chatml({ start: "{% if enable_thinking %}<think>{% endif %}" });

export const variableUnused = defineRule<ContractSearch>({
  check: "contract",
  id: "variable-unused",
  severity: "medium",
  since: 1,
  finds: "An entry of `variables:` that changes no prompt at any value tried.",
  why: "The deployment believes that it has switched something which it has not.",
  repair: "Use the name that this template reads, or remove the variable from `variables:`.",
  faulty: { template: THINKING, config: { variables: { thinking: true } } },
  sound: { template: THINKING, config: { variables: { enable_thinking: true } } },
  inModel(context) {
    const { variables, sources } = context.prober.renderer;
    const [[copy, source] = []] = sources;
    if (!copy || !source) return [];
    return Object.entries(variables).flatMap(([name, value]): Fault[] => {
      if (changesSomething(name, value, context)) return [];
      const nearest = nearMiss(name, source.variables);
      const unread =
        nearest !== undefined
          ? `the template never reads it; its nearest name is ${nearest}`
          : "the template reads no variable";
      const reason = source.variables.has(name) ? "no case or probe renders differently with another value" : unread;
      const request = context.samples[0]?.request;
      const message = `the config passes the variable ${name}, which changes nothing: ${reason}`;
      return [
        { message, key: name, site: { copy, range: source.placeFor(name) }, blocks: true, ...(request && { request }) },
      ];
    });
  },
});

/** A value that only repeats the template's default still counts, so other values are tried as well as none. */
function changesSomething(name: string, value: Json | undefined, { prober, samples }: Context): boolean {
  const bare = new Renderer(prober.renderer.model, {});
  const others = [undefined, true, false, typeof value === "number" ? value + 1 : "another value"].filter(
    (other) => other !== value,
  );
  return samples.some(({ request }) => {
    const usual = bare.text(request);
    return others.some((other) => bare.text(withVariables(request, { [name]: other })) !== usual);
  });
}
