import { quote } from "../../../jinja/visible.ts";
import { fixedDate } from "../../../probe/dates.ts";
import { SAMPLES } from "../../../conversation/samples.ts";
import { printedAt } from "../../../probe/blame.ts";
import { defineRule } from "../../rule.ts";
import type { ContractSearch } from "../rule.ts";
import { chatml } from "../../example.ts";

export const dateFixed = defineRule<ContractSearch>({
  check: "contract",
  id: "date-fixed",
  severity: "low",
  since: 1,
  finds: "A date in the prompt that does not follow the clock.",
  why: "The model takes it for today's date.",
  repair: "If the model takes this for today's date, pass the real one in the variable that the template reads for it.",
  faulty: { template: chatml({ start: "Today is 26 Jul 2024.\n" }) },
  sound: { template: chatml({ start: "Today is {{ strftime_now('%d %b %Y') }}.\n" }) },
  inTemplate: ({ prober }) =>
    [SAMPLES.plain, SAMPLES.system, SAMPLES.tools].flatMap((conversation) => {
      const rendering = prober.render(conversation);
      const date = rendering && fixedDate(rendering);
      if (!date) return [];
      const message = `the template writes the date ${quote(date.text)}, whatever the clock says`;
      return [{ message, key: "", site: printedAt(rendering, date.offset), request: rendering.request }];
    }),
});
