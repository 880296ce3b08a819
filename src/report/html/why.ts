// The top of a red report.
import type { ModelReport } from "../../gate/report.ts";
import { openProblems } from "../text/model.ts";
import { counted, statusOf } from "../wording.ts";
import { patchView } from "./compare.ts";
import { anchorOf, cardAnchor, MOST_MODELS_OPEN } from "./model.ts";
import { markup, type Content } from "./markup.ts";
import { bullets, section, sentence } from "./parts.ts";

const MOST_REASONS = 4;

/** `models` are in the page's order, worst first. */
export function whyView(models: readonly ModelReport[]): Content {
  const failing = models.filter(({ ok }) => !ok);
  const seen = new Set<string>();
  const entries = failing.slice(0, MOST_MODELS_OPEN).map((model, index) => {
    const patches = new Set(model.findings.flatMap(({ check, diff }) => (check === "provenance" ? (diff ?? []) : [])));
    const edits = [...patches].map((patch) => {
      if (seen.has(patch)) return markup`<p class="muted">The same edit as above.</p>`;
      seen.add(patch);
      return markup`<div class="edit" tabindex="0" role="group" aria-label="The edited lines">${patchView(patch)}</div>`;
    });
    const title = markup`<h3><a href="#${anchorOf(index)}">${model.name}</a>${edits.length > 0 && " was edited"}</h3>`;
    return [title, edits, bullets(reasonsOf(model, anchorOf(index)))];
  });
  const more =
    failing.length > MOST_MODELS_OPEN &&
    markup`<p>And ${counted(failing.length - MOST_MODELS_OPEN, "more model")}, below.</p>`;
  return section("Why it fails", failing.length === 0 ? [] : [entries, more]);
}

function reasonsOf(model: ModelReport, anchor: string): Content[] {
  const blockers = openProblems(model).filter((problem) => statusOf(problem) === "blocking");
  const reopened = model.findings.filter((finding) => finding.reopened).length;
  return [
    ...(model.error === undefined ? [] : [`It could not be checked: ${model.error}`]),
    ...blockers
      .slice(0, MOST_REASONS)
      .map(({ title }, index) => markup`${sentence(title)} <a href="#${cardAnchor(anchor, index)}">evidence</a>`),
    ...(blockers.length > MOST_REASONS ? [`and ${counted(blockers.length - MOST_REASONS, "more problem")}`] : []),
    ...(reopened > 0 ? [`${counted(reopened, "review")} merely reopened`] : []),
  ];
}
