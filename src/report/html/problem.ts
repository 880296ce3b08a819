import type { Problem } from "../problems.ts";
import { adviceOf, counted, leadOf, membersOf, memberText, placeText, STATUS_LABELS, statusOf } from "../wording.ts";
import { ruleName } from "../../checks/rule.ts";
import { patchView, textBlock } from "./compare.ts";
import { markup, type Markup } from "./markup.ts";
import { badge, bullets, fold, sentence } from "./parts.ts";
import { requestView } from "./request.ts";
import { viewOf, type SourceView } from "./source.ts";

const FINDINGS_SHOWN = 2;

export function problemView(problem: Problem, sources: readonly SourceView[]): Markup {
  const lead = leadOf(problem);
  const status = statusOf(problem);
  const facts = [ruleName(lead), lead.severity, lead.where, `id ${lead.id}`, placeText(lead)].filter(Boolean);
  const members = membersOf(problem).map(memberText).map(sentence);
  const more = members.slice(FINDINGS_SHOWN);
  const source = lead.line === undefined ? undefined : viewOf(sources, lead.template);
  const place = source ? source.excerpt(lead) : lead.frame !== undefined && textBlock(lead.frame);
  const body = [
    lead.diff === undefined ? place : patchView(lead.diff),
    bullets(members.slice(0, FINDINGS_SHOWN)),
    more.length > 0 && fold(counted(more.length, "more finding"), bullets(more)),
    adviceOf(lead).map(([label, text]) => markup`<p><b>${label}:</b> ${sentence(text)}</p>`),
    lead.witness
      ? fold("Witness", requestView(lead.witness.request), true)
      : lead.request && fold("Request", requestView(lead.request)),
  ];
  const title = markup`<p class="title">${badge(status, STATUS_LABELS[status])} ${sentence(problem.title)}</p>`;
  return markup`<article class="problem ${status}">${title}<p class="muted">${facts.join(" · ")}</p>${body}</article>`;
}
