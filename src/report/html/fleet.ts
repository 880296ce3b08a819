import { PARSER_KEYS } from "../../checks/parsers/keys.ts";
import { PROFILE_KEYS } from "../../probe/profile/keys.ts";
import { STATUSES, type ModelReport, type Report } from "../../gate/report.ts";
import { problemsOf } from "../problems.ts";
import { STATUS_LABELS, statusOf, worstFirst } from "../wording.ts";
import { markup, type Content, type Markup } from "./markup.ts";
import { modelView, verdictBadge } from "./model.ts";
import { section, table } from "./parts.ts";

const MOST_MODELS_OPEN = 3;
const MEANINGS: Readonly<Record<string, { readonly meaning: string }>> = { ...PROFILE_KEYS, ...PARSER_KEYS };

const anchorOf = (index: number): string => `model-${index + 1}`;

export function fleetView(report: Report): Content {
  const models = worstFirst(report.models);
  const isOpen = ({ ok }: ModelReport, index: number): boolean => index === 0 || (!ok && index < MOST_MODELS_OPEN);
  return [
    models.length > 0 && verdictTable(models),
    models.map((model, index) => modelView(model, anchorOf(index), isOpen(model, index))),
    profileMatrix(models.filter(({ profile }) => Object.keys(profile).length > 0)),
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
    const statuses = problemsOf(model.findings).map(statusOf);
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

function profileMatrix(models: readonly ModelReport[]): Content {
  const keys = [...new Set(models.flatMap(({ profile }) => Object.keys(profile)))];
  const rows = keys.map((key) => {
    const values = models.map(({ profile }) => profile[key]);
    const share = (value: string | undefined): number => values.filter((other) => other === value).length;
    const [common] = [...new Set(values)].toSorted((a, b) => share(b) - share(a));
    return [
      markup`<code>${key}</code> <span class="muted">${MEANINGS[key]?.meaning}</span>`,
      ...values.map((value) => (value === common ? value : markup`<mark>${value ?? "unknown"}</mark>`)),
    ];
  });
  const legend =
    models.length > 1 && markup`<p class="muted">A marked value differs from its row's most common one.</p>`;
  const matrix = table("Profiles", ["Fact", ...models.map(({ name }) => name)], rows);
  return section("Profiles", rows.length === 0 ? [] : [legend, matrix]);
}
