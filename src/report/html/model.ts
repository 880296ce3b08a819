import type { ModelReport, PromptEvidence, ReportedFinding } from "../../gate/report.ts";
import { problemsOf, type Problem } from "../problems.ts";
import { openProblems } from "../text/model.ts";
import { counted, isOpen, leadOf, skippedText, statusOf, VERDICT_LABELS, verdictOf } from "../wording.ts";
import { deferred, markup, type Content, type Markup } from "./markup.ts";
import { badge, bullets, fold } from "./parts.ts";
import { AGAINST_RECORD, problemView } from "./problem.ts";
import { SourceView } from "./source.ts";
import { comparedPrompts, tokenLegend, tokenView, unitOf } from "./tokens.ts";

export function verdictBadge(model: ModelReport): Markup {
  return badge(verdictOf(model), VERDICT_LABELS[verdictOf(model)]);
}

/** Of the failing ones. The others' problems are built when they are opened. */
export const MOST_MODELS_OPEN = 3;

export const anchorOf = (index: number): string => `model-${index + 1}`;
/** `index` counts in `openProblems`. */
export const cardAnchor = (model: string, index: number): string => `${model}-problem-${index + 1}`;

export function modelView(model: ModelReport, anchor: string, open: boolean): Markup {
  const { name, error, findings, engines, evidence } = model;
  const { templates = [], prompts = [] } = evidence ?? {};
  const sources = templates.map((template) => new SourceView(template));
  const card = (problem: Problem, id?: string): Markup => problemView(problem, sources, evidence, id);
  const folded = (summary: Content, problems: readonly Problem[]): Content =>
    problems.length > 0 && fold(summary, deferred(problems.map((problem) => card(problem))));
  const problems = distinctProblems(findings);
  const reopened = problems.filter((problem) => isOpen(problem) && problem.findings.every((each) => each.reopened));
  const quiet = problems.filter((problem) => !isOpen(problem));
  const cards = openProblems(model).map((problem, index) => card(problem, cardAnchor(anchor, index)));
  const body = [
    error !== undefined && markup`<p class="problem blocking"><b>Could not be checked:</b> ${error}</p>`,
    open ? cards : deferred(cards),
    folded(
      markup`${counted(reopened.length, "review")} reopened, though the edit left each finding as it was. <code>chatgate record --keep-reviews</code> closes that.`,
      reopened,
    ),
    folded(`${quiet.length} known, noted or reviewed`, quiet),
    bullets([
      ...model.skipped.map((skip) => markup`<b>Skipped</b> ${skippedText(skip)}`),
      ...model.remarks,
      ...engines.map((engine) => `compared with ${engine.name} ${engine.version}`),
    ]),
    prompts.length > 0 && promptsView(prompts, open && model.ok),
    sources.length > 0 && [markup`<h3>Templates</h3>`, sources.map((source) => source.whole(findings))],
  ];
  const summary = markup`<summary><h2>${name}</h2> ${verdictBadge(model)}</summary>`;
  return markup`<details class="model" id="${anchor}"${open && markup` open`}>${summary}${body}</details>`;
}

/** Copies of a template repeat each other's notes. */
export function distinctProblems(findings: readonly ReportedFinding[]): Problem[] {
  const problems = problemsOf(findings);
  const keyOf = (problem: Problem): string => `${statusOf(problem)} ${leadOf(problem).line} ${problem.title}`;
  const keys = problems.map(keyOf);
  return problems.filter((problem, index) => isOpen(problem) || keys.indexOf(keyOf(problem)) === index);
}

/** The changed ones come first. A failing model's cards show the prompts that matter, so none of its own starts open. */
function promptsView(prompts: readonly PromptEvidence[], opensFirst: boolean): Content {
  const changed = prompts.filter(({ before }) => before);
  const ordered = [...changed, ...prompts.filter(({ before }) => !before)];
  const views = ordered.map((prompt, index) => promptView(prompt, opensFirst && index === 0));
  return markup`<h3>Prompts</h3>${tokenLegend(changed.length > 0)}<div class="cases">${views}</div>`;
}

function promptView(prompt: PromptEvidence, open: boolean): Markup {
  const { name, template, error, pieces, before } = prompt;
  const size = error === undefined ? counted(pieces.length, unitOf(pieces)) : "refused";
  const summary = markup`<code>${name}</code> <span class="muted">${size}</span> ${before && badge("blocking", "changed")}`;
  const alone = (): Markup =>
    error === undefined ? tokenView(name, pieces, { template }) : markup`<p><b>Refused:</b> ${error}</p>`;
  const body = before ? comparedPrompts(name, { old: before, new: prompt }, AGAINST_RECORD) : alone();
  return fold(summary, open ? body : deferred(body), open);
}
