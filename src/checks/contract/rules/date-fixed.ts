import { quote } from "../../../jinja/visible.ts";
import { fixedDate } from "../../../probe/dates.ts";
import { SAMPLES } from "../../../conversation/samples.ts";
import { printedAt, type Rule } from "../rule.ts";

export const dateFixed: Rule = {
  id: "date-fixed",
  severity: "low",
  repair: "If the model takes this for today's date, pass the real one in the variable that the template reads for it.",
  inTemplate: ({ prober }) =>
    [SAMPLES.plain, SAMPLES.system, SAMPLES.tools].flatMap((conversation) => {
      const rendering = prober.render(conversation);
      const date = rendering && fixedDate(rendering);
      if (!date) return [];
      const message = `the template writes the date ${quote(date.text)}, whatever the clock says`;
      return [{ message, key: "", site: printedAt(rendering, date.offset), request: rendering.request }];
    }),
};
