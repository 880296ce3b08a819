import type {
  DifferenceGroup,
  DiffEvidence,
  DiffReport,
  ExplainedDifference,
  PromptDifference,
} from "../../gate/diff-report.ts";
import { mapChange } from "../../gate/diff/change.ts";
import { DIFF_SECTIONS, diffScope, unreachedText } from "../diff-wording.ts";
import { problemsOf } from "../problems.ts";
import { counted } from "../wording.ts";
import { markedTexts, patchView, textBlock } from "./compare.ts";
import { deferred, markup, type Content, type Markup } from "./markup.ts";
import { badge, bullets, fold, section, sentence, sideBySide, table } from "./parts.ts";
import { problemView } from "./problem.ts";
import { requestView } from "./request.ts";
import { SourceView, viewOf } from "./source.ts";
import { comparedPrompts, tokenLegend } from "./tokens.ts";

export function diffView(report: DiffReport): Content {
  const { sources, templates, files, facts, security, evidence } = report;
  const views = (evidence?.templates ?? []).map((template) => new SourceView(template));
  const groups = (all: readonly DifferenceGroup[]): Content[] =>
    all.map((group, index) => [index === 0 && tokenLegend(true), groupView(group, views, evidence)]);
  const factRows = facts.map((fact) => [markup`<code>${fact.name}</code>`, fact.old, fact.new]);
  return [
    markup`<p>From <code>${sources.old}</code> to <code>${sources.new}</code>. ${diffScope(report)}</p>`,
    bullets([...report.skipped.map((reason) => markup`<b>Skipped</b> ${reason}`), ...report.remarks]),
    section(DIFF_SECTIONS.source, [
      ...templates.map(({ diff }) => patchView(diff)),
      ...files.map(({ name, change }) => markup`<p><code>${name}</code> ${change}</p>`),
    ]),
    section(DIFF_SECTIONS.text, groups(report.text)),
    section(DIFF_SECTIONS.ids, groups(report.ids)),
    section(DIFF_SECTIONS.masks, groups(report.masks ?? [])),
    section(DIFF_SECTIONS.facts, facts.length === 0 ? [] : [table("Changed facts", ["Fact", "Old", "New"], factRows)]),
    section(
      DIFF_SECTIONS.security,
      problemsOf(security).map((problem) => problemView(problem, views, { witnesses: evidence?.witnesses ?? {} })),
    ),
    section(
      DIFF_SECTIONS.unreached,
      report.unreached.map((edit) => markup`<p>${unreachedText(edit)}</p>`),
    ),
    section(
      "Templates",
      views.map((view) => view.whole(security)),
    ),
  ];
}

/** `total` is given where the group lists only some of its conversations. */
function groupView(
  group: DifferenceGroup & { readonly total?: number },
  views: readonly SourceView[],
  evidence: DiffEvidence | undefined,
): Markup {
  const { cause, template, line, differences, total = differences.length } = group;
  const conversations = differences.map((difference, index) => {
    const { name, message, now, request } = difference;
    const body = [
      promptsView(difference, evidence?.prompts.get(difference)),
      now !== undefined && markup`<p><b>Clock:</b> ${now}</p>`,
      fold("Request", requestView(request)),
    ];
    return fold(markup`<code>${name}</code> ${sentence(message)}`, index === 0 ? body : deferred(body), index === 0);
  });
  const [first, ...others] = conversations;
  const title = markup`<p class="title">${badge("blocking", counted(total, "conversation"))} ${cause}${viewOf(views, template)?.conditionAt(line)}</p>`;
  const excerpt = line !== undefined && viewOf(views, template)?.excerpt({ line });
  const more = others.length > 0 && fold(counted(others.length, "more conversation"), others);
  return markup`<article class="problem blocking">${title}${excerpt}${first}${more}</article>`;
}

function promptsView({ name, prompt }: PromptDifference, explained: ExplainedDifference | undefined): Markup {
  if (explained) {
    const shown = mapChange(prompt, ({ error }, side) => {
      const template = explained.templates?.[side];
      return {
        pieces: explained[side],
        ...(template !== undefined && { template }),
        ...(error !== undefined && { error }),
      };
    });
    return comparedPrompts(name, shown, { old: "Old", new: "New" });
  }
  const texts = markedTexts({ old: prompt.old.text ?? "", new: prompt.new.text ?? "" });
  const view = (side: "old" | "new"): Content =>
    prompt[side].text === undefined ? markup`<p><b>Refused:</b> ${prompt[side].error}</p>` : textBlock(texts[side]);
  return sideBySide(["Old", view("old")], ["New", view("new")]);
}
