import type { LiveCase, LiveReport } from "../../gate/live-report.ts";
import { changedCases, liveScope, replyText, structureNotes } from "../diff-wording.ts";
import { markedTexts, textBlock } from "./compare.ts";
import { markup, type Content, type Markup } from "./markup.ts";
import { badge, bullets, fold, section, sideBySide } from "./parts.ts";
import { requestView } from "./request.ts";

export function liveView(report: LiveReport): Content {
  const { differences, shared } = structureNotes(report);
  const changed = changedCases(report);
  const notes = [...differences, ...shared.map((fault) => markup`<b>On both:</b> ${fault}`)];
  return [
    markup`<p>${liveScope(report)}</p>`,
    bullets(report.skipped.map((reason) => markup`<b>Skipped</b> ${reason}`)),
    section("Structure", notes.length === 0 ? [] : [bullets(notes)]),
    section("Replies", [...changed, ...report.cases.filter((each) => !changed.includes(each))].map(caseView)),
  ];
}

function caseView({ name, request, replies, differences, sameText }: LiveCase): Markup {
  const texts = markedTexts({ old: replyText(replies.old), new: replyText(replies.new) });
  const differs = differences.length > 0;
  const verdict = differs
    ? badge("blocking", "structure differs")
    : badge("note", sameText ? "same" : "wording differs");
  const body = [
    sideBySide(["Old", textBlock(texts.old)], ["New", textBlock(texts.new)]),
    fold("Request", requestView(request)),
  ];
  return fold(markup`<code>${name}</code> ${verdict}`, body, differs || !sameText);
}
