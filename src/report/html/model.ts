import type { ModelReport, PromptEvidence } from "../../gate/report.ts";
import { problemsOf } from "../problems.ts";
import { counted, isOpen, skippedText, VERDICT_LABELS, verdictOf } from "../wording.ts";
import { markedTexts, textBlock } from "./compare.ts";
import { deferred, markup, type Content, type Markup } from "./markup.ts";
import { badge, bullets, fold, sideBySide } from "./parts.ts";
import { problemView } from "./problem.ts";
import { SourceView } from "./source.ts";
import { tokenLegend, tokenView } from "./tokens.ts";

export function verdictBadge(model: ModelReport): Markup {
  return badge(verdictOf(model), VERDICT_LABELS[verdictOf(model)]);
}

export function modelView(model: ModelReport, anchor: string, open: boolean): Markup {
  const { name, error, findings, engines, evidence: { templates = [], prompts = [] } = {} } = model;
  const sources = templates.map((template) => new SourceView(template));
  const problems = problemsOf(findings);
  const quiet = problems.filter((problem) => !isOpen(problem)).map((problem) => problemView(problem, sources));
  const first = prompts.find(({ recorded }) => recorded !== undefined) ?? prompts[0];
  const body = [
    error !== undefined && markup`<p class="problem blocking"><b>Could not be checked:</b> ${error}</p>`,
    problems.filter(isOpen).map((problem) => problemView(problem, sources)),
    quiet.length > 0 && fold(`${quiet.length} known, noted or reviewed`, deferred(quiet)),
    bullets([
      ...model.skipped.map((skip) => markup`<b>Skipped</b> ${skippedText(skip)}`),
      ...model.remarks,
      ...engines.map((engine) => `compared with ${engine.name} ${engine.version}`),
    ]),
    prompts.length > 0 && [
      markup`<h3>Prompts</h3>${tokenLegend(false)}`,
      prompts.map((prompt) => promptView(prompt, open && prompt === first)),
    ],
    sources.length > 0 && [markup`<h3>Templates</h3>`, sources.map((source) => source.whole(findings))],
  ];
  const summary = markup`<summary><h2>${name}</h2> ${verdictBadge(model)}</summary>`;
  return markup`<details class="model" id="${anchor}"${open && markup` open`}>${summary}${body}</details>`;
}

function promptView({ name, template, error, pieces, recorded }: PromptEvidence, open: boolean): Markup {
  const size = error === undefined ? counted(pieces.length, pieces[0]?.id === undefined ? "span" : "token") : "refused";
  const summary = markup`<code>${name}</code> <span class="muted">${size}</span> ${recorded !== undefined && badge("blocking", "changed")}`;
  const body = [
    error === undefined ? tokenView(name, pieces, { template }) : markup`<p><b>Refused:</b> ${error}</p>`,
    recorded !== undefined && againstRecord(recorded, pieces.map(({ text }) => text).join("")),
  ];
  return fold(summary, open ? body : deferred(body), open);
}

function againstRecord(recorded: string, today: string): Content {
  const texts = markedTexts({ old: recorded, new: today });
  return sideBySide(["Recorded", textBlock(texts.old)], ["Today", textBlock(texts.new)]);
}
