import { STATUSES, type ModelReport, type Report } from "../../gate/report.ts";
import { STATUS_LABELS, statusOf, worstFirst } from "../wording.ts";
import { markup, type Content, type Markup } from "./markup.ts";
import { anchorOf, distinctProblems, modelView, MOST_MODELS_OPEN, verdictBadge } from "./model.ts";
import { table } from "./parts.ts";
import { profilesView } from "./profiles.ts";
import { whyView } from "./why.ts";

const VERDICT_TERMS = markup`<p class="muted">The counts are of problems. <b>Cases</b> are the conversations that were rendered, <b>branches</b> the ways through the template that they take, and the <b>pin</b> is the template's hash.</p>`;

export function fleetView(report: Report): Content {
  const models = worstFirst(report.models);
  const isOpen = ({ ok }: ModelReport, index: number): boolean => index === 0 || (!ok && index < MOST_MODELS_OPEN);
  return [
    whyView(models, report.command),
    models.length > 0 && markup`<div class="verdicts">${verdictTable(models)}${VERDICT_TERMS}</div>`,
    profilesView(models),
    models.map((model, index) => modelView(model, anchorOf(index), isOpen(model, index))),
  ];
}

function verdictTable(models: readonly ModelReport[]): Markup {
  const header = [
    "Model",
    "Verdict",
    ...STATUSES.map((status) => STATUS_LABELS[status]),
    "Skipped",
    "Cases",
    "Branches",
    "Pin",
  ];
  const rows = models.map((model, index) => {
    const statuses = distinctProblems(model.findings).map(statusOf);
    const [pin] = Object.values(model.pins);
    return [
      markup`<a href="#${anchorOf(index)}">${model.name}</a>`,
      verdictBadge(model),
      ...STATUSES.map((status) => statuses.filter((found) => found === status).length || ""),
      model.skipped.length || "",
      model.cases,
      model.coverage.map(({ reached, total }) => `${reached}/${total}`).join(", "),
      markup`<code>${(model.pins["override"] ?? model.pins["default"] ?? pin)?.slice(0, 12)}</code>`,
    ];
  });
  return table("Verdicts", header, rows);
}
