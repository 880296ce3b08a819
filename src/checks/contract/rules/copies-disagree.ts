import type { TemplateCopy } from "../../../model/model.ts";
import { describeTextDifference, firstDifference } from "../../../probe/difference.ts";
import { Renderer } from "../../../probe/renderer.ts";
import { sourceDiff } from "../../../probe/source-diff.ts";
import { printedAt } from "../../../probe/blame.ts";
import type { Context, ContractSearch, Fault } from "../rule.ts";
import { defineRule } from "../../rule.ts";
import { chatml } from "../../example.ts";

export const copiesDisagree = defineRule<ContractSearch>({
  check: "contract",
  id: "copies-disagree",
  severity: "medium",
  since: 1,
  finds: "A second copy of the template that differs from the one that transformers loads.",
  why: "Servers differ in which copy they prefer, so one model gets two formats.",
  repair: "Make the copies the same, or delete the stale one.",
  faulty: { files: { "model/chat_template.json": { chat_template: chatml({ end: "" }) } } },
  sound: { files: { "model/chat_template.json": { chat_template: chatml() } } },
  inModel(context) {
    const { templates } = context.prober.renderer.model.files;
    const overridden = templates.some(({ role }) => role === "override");
    return templates.flatMap((copy): Fault[] => {
      const loaded = templates.find(({ role, name }) => role === "loaded" && name === copy.name);
      if (!loaded || copy.role === "override" || copy.pin === loaded.pin) return [];
      const shown = firstDisagreement(loaded, copy, context);
      const blocks = copy.role === "processor" && !overridden && shown !== undefined;
      const reader = copy.role === "processor" ? "which some servers prefer" : "which is shadowed";
      const start = firstDifference(loaded.text, copy.text);
      return [
        {
          site: { copy, range: { start, end: start } },
          ...shown,
          message: `the copy in ${copy.label}, ${reader}, differs from the template that transformers loads${shown?.message ?? ", though it renders every case and probe alike"}`,
          key: "",
          diff: sourceDiff(loaded.text, copy.text, [loaded.label, copy.label]),
          blocks,
          severity: blocks ? "medium" : "low",
        },
      ];
    });
  },
});

function firstDisagreement(loaded: TemplateCopy, copy: TemplateCopy, { prober, samples }: Context) {
  const { model, variables } = prober.renderer;
  const [ours, theirs] = [new Renderer(model.using(loaded), variables), new Renderer(model.using(copy), variables)];
  const { request } = samples.find((each) => ours.text(each.request) !== theirs.text(each.request)) ?? {};
  if (!request) return undefined;
  const [expected, actual] = [ours.text(request), theirs.render(request)];
  if (expected === undefined || !actual) return { request, message: ": only one of them renders this conversation" };
  const site = printedAt(actual, firstDifference(expected, actual.text));
  return { request, site, message: `, at ${describeTextDifference(expected, actual.text)}` };
}
