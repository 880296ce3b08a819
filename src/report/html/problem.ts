import { ruleName } from "../../checks/rule.ts";
import type { Evidence, ReportedFinding } from "../../gate/report.ts";
import type { Problem } from "../problems.ts";
import {
  adviceOf,
  counted,
  leadOf,
  membersOf,
  memberText,
  placeText,
  quotesItsText,
  STATUS_LABELS,
  statusOf,
} from "../wording.ts";
import { patchView, textBlock } from "./compare.ts";
import { exactLines, markup, type Content, type Markup } from "./markup.ts";
import { badge, bullets, fold, sentence } from "./parts.ts";
import { requestView } from "./request.ts";
import { viewOf, type SourceView } from "./source.ts";
import { comparedPrompts, tokenView } from "./tokens.ts";

const FINDINGS_SHOWN = 2;
export const AGAINST_RECORD = { old: "Recorded", new: "Today" };

type Shown = Partial<Pick<Evidence, "prompts" | "witnesses">>;

export function problemView(problem: Problem, sources: readonly SourceView[], shown: Shown = {}, id?: string): Markup {
  const lead = leadOf(problem);
  const status = statusOf(problem);
  const facts = [ruleName(lead), lead.severity, lead.where, `id ${lead.id}`, placeText(lead)].filter(Boolean);
  const members = [...new Set(membersOf(problem).map(memberText))].map(sentence);
  const moved = movedPrompt(problem, shown);
  // The tokens say all that the first findings would.
  const listed = moved ? 0 : FINDINGS_SHOWN;
  const more = members.slice(listed);
  const source = lead.line === undefined ? undefined : viewOf(sources, lead.template);
  const place = source ? source.excerpt(lead) : lead.frame !== undefined && textBlock(lead.frame);
  const body = [
    lead.diff === undefined ? place : fold("The difference", patchView(lead.diff), lead.check !== "provenance"),
    !quotesItsText(lead) &&
      lead.passages?.map(({ text, line, condition }) => [
        markup`<p class="label">Line ${line}${condition !== undefined && [", when ", sentence(condition)]}</p>`,
        textBlock(exactLines(text)),
      ]),
    moved,
    bullets(members.slice(0, listed)),
    more.length > 0 && fold(counted(more.length, moved ? "finding" : "more finding"), bullets(more)),
    witnessPrompts(lead, shown),
    adviceOf(lead).map(([label, text]) => markup`<p><b>${label}:</b> ${sentence(text)}</p>`),
    lead.witness
      ? fold("Witness", requestView(lead.witness.request), true)
      : lead.request && fold("Request", requestView(lead.request)),
  ];
  const condition = lead.check === "golden" && source?.conditionAt(lead.line);
  const title = markup`<p class="title">${badge(status, STATUS_LABELS[status])} ${sentence(problem.title)}${condition}</p>`;
  return markup`<article class="problem ${status}"${id !== undefined && markup` id="${id}"`}>${title}<p class="muted">${facts.join(" · ")}</p>${body}</article>`;
}

/** The shortest of the prompts that a problem moved. */
function movedPrompt({ findings }: Problem, { prompts = [] }: Shown): Content {
  const names = new Set(findings.flatMap(({ check, where, engine }) => (check === "golden" && !engine ? where : [])));
  const [prompt] = prompts
    .filter(({ name, before }) => before && names.has(name))
    .toSorted((a, b) => a.pieces.length - b.pieces.length);
  return (
    prompt?.before && [
      markup`<p>The case <code>${prompt.name}</code>${names.size > 1 && `, the shortest of ${names.size}`}:</p>`,
      comparedPrompts(prompt.name, { old: prompt.before, new: prompt }, AGAINST_RECORD),
    ]
  );
}

function witnessPrompts({ id }: ReportedFinding, { witnesses }: Shown): Content {
  const { triggered, control } = witnesses?.[id] ?? {};
  if (!triggered) return undefined;
  if (!control) return fold("The witness's prompt", tokenView("the witness", triggered.pieces, triggered));
  const titles = { old: "Without the trigger", new: "With the trigger" };
  return comparedPrompts("the witness", { old: control, new: triggered }, titles);
}
