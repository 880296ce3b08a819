// The top of a red report.
import type { ModelReport, Report } from "../../gate/report.ts";
import type { Problem } from "../problems.ts";
import { causeOf, openProblems } from "../text/model.ts";
import { fleetStep } from "../text/next-step.ts";
import { counted, leadOf, statusOf } from "../wording.ts";
import { patchView } from "./compare.ts";
import { anchorOf, cardAnchor, MOST_MODELS_OPEN } from "./model.ts";
import { markup, type Content } from "./markup.ts";
import { bullets, section, sentence } from "./parts.ts";

const MOST_REASONS = 4;
const MOST_NAMED = 12;

const linkTo = ({ name }: ModelReport, index: number): Content => markup`<a href="#${anchorOf(index)}">${name}</a>`;

/** `models` are in the page's order, worst first. */
export function whyView(models: readonly ModelReport[], command: Report["command"]): Content {
  const failing = models.filter(({ ok }) => !ok);
  const seen = new Set<string>();
  const entries = failing.slice(0, MOST_MODELS_OPEN).map((model, index) => {
    const patches = new Set(model.findings.flatMap(({ check, diff }) => (check === "provenance" ? (diff ?? []) : [])));
    const edits = [...patches].map((patch) => {
      if (seen.has(patch)) return markup`<p class="muted">The same edit as above.</p>`;
      seen.add(patch);
      return markup`<div class="edit" tabindex="0" role="group" aria-label="The edited lines">${patchView(patch)}</div>`;
    });
    const title = markup`<h3>${linkTo(model, index)}${edits.length > 0 && " was edited"}</h3>`;
    const step = command === "scan" ? undefined : fleetStep(model);
    const next = step !== undefined && markup`<p><b>Next:</b> ${sentence(step)}</p>`;
    return markup`<div class="why">${title}${edits}${bullets(reasonsOf(model, anchorOf(index)))}${next}</div>`;
  });
  const others = failing.map((model, index) => [linkTo(model, index), ": ", sentence(causeOf(model) ?? "")]);
  const unnamed = failing.length > MOST_NAMED ? [`and ${counted(failing.length - MOST_NAMED, "more model")}`] : [];
  const more = bullets([...others.slice(MOST_MODELS_OPEN, MOST_NAMED), ...unnamed]);
  return section("Why it fails", failing.length === 0 ? [] : [entries, more]);
}

const isEdit = (problem: Problem): boolean =>
  leadOf(problem).check === "provenance" && leadOf(problem).diff !== undefined;

function reasonsOf(model: ModelReport, anchor: string): Content[] {
  const open = openProblems(model);
  const blockers = open.filter((problem) => statusOf(problem) === "blocking");
  // The edit stands above, so that the template changed is worth saying only if nothing else is.
  const reasons = blockers.every(isEdit) ? blockers : blockers.filter((problem) => !isEdit(problem));
  const reopened = model.findings.filter((finding) => finding.reopened).length;
  return [
    ...(model.error === undefined ? [] : [`It could not be checked: ${model.error}`]),
    ...reasons
      .slice(0, MOST_REASONS)
      .map((each) => markup`${sentence(each.title)} <a href="#${cardAnchor(anchor, open.indexOf(each))}">evidence</a>`),
    ...(reasons.length > MOST_REASONS ? [`and ${counted(reasons.length - MOST_REASONS, "more problem")}`] : []),
    ...(reopened > 0 ? [`${counted(reopened, "review")} merely reopened`] : []),
  ];
}
