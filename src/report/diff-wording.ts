// The words that every format uses for a diff and a canary. They are raw: each format escapes them in its own way.
import type { Completion } from "../engines/completions.ts";
import type { DiffReport } from "../gate/diff-report.ts";
import type { LiveCase, LiveReport } from "../gate/live-report.ts";
import { counted } from "./wording.ts";

export const DIFF_SECTIONS = {
  source: "Source",
  text: "Rendered text",
  ids: "Token ids",
  masks: "Assistant masks",
  facts: "Profile, stop tokens and settings",
  security: "New security findings",
  unreached: "Edits that no conversation reached",
} as const;

export function diffHeadline({ ok, text, ids, masks = [], facts, security, skipped }: DiffReport): string {
  if (ok) return skipped.length > 0 ? "No difference in what could be compared" : "No behaviour differs";
  if (text.length + ids.length + masks.length + facts.length > 0) return "Behaviour differs";
  return security.some(({ status }) => status === "blocking") ? "New security findings" : "An edit could not be tried";
}

/** How much a diff's verdict covers. */
export function diffScope({ conversations, branches }: DiffReport): string {
  const [before, after] = [branches.old, branches.new].map(({ reached, total }) => `${reached} of ${total} branches`);
  const reach = before === after ? `${after} on each side` : `${before} on the old side and ${after} on the new`;
  return `Compared on ${counted(conversations, "conversation")}, which reach ${reach}.`;
}

export function factText(fact: DiffReport["facts"][number]): string {
  return `${fact.name}: ${fact.old} → ${fact.new}`;
}

export function unreachedText({ template, lines }: DiffReport["unreached"][number]): string {
  const place = `${lines.length === 1 ? "line" : "lines"} ${lines.join(", ")} of the ${template} template`;
  return `no conversation runs the edit on ${place}; read it, or add a case that does`;
}

export function liveHeadline({ cases }: LiveReport): string {
  const differing = cases.filter(({ differences }) => differences.length > 0).length;
  const all = counted(cases.length, "case");
  if (differing > 0) return `The structure of the replies differs on ${differing} of ${all}`;
  const reworded = cases.filter(({ sameText }) => !sameText).length;
  return `The replies have the same structure on ${all}${reworded > 0 ? `; the wording differs on ${reworded}` : ""}`;
}

export function liveScope({ sources, served }: LiveReport): string {
  const [before, after] = (["old", "new"] as const).map((side) => `${sources[side]} (${served[side]})`);
  return `From ${before} to ${after}, at temperature 0.`;
}

/** Each difference of structure, and each fault that both sides have, once, with the cases that show it. */
export function structureNotes({ cases }: LiveReport): Record<"differences" | "shared", string[]> {
  const gathered = (notes: (each: LiveCase) => readonly string[]): string[] =>
    [...new Set(cases.flatMap(notes))].map((note) => {
      const names = cases.filter((each) => notes(each).includes(note)).map(({ name }) => name);
      return `${note} (${names.join(", ")})`;
    });
  return {
    differences: gathered(({ differences }) => differences.map(factText)),
    shared: gathered(({ sharedFaults }) => sharedFaults),
  };
}

/** The cases worth reading: those whose structure differs, then those whose wording does. */
export function changedCases({ cases }: LiveReport): LiveCase[] {
  return [
    ...cases.filter(({ differences }) => differences.length > 0),
    ...cases.filter(({ differences, sameText }) => differences.length === 0 && !sameText),
  ];
}

export function replyText({ error, content, reasoning, calls, finishReason }: Completion): string {
  if (error !== undefined) return `[refused] ${error}`;
  return [
    ...(reasoning === "" ? [] : [`[reasoning] ${reasoning}`]),
    ...(content === "" ? [] : [content]),
    ...calls.map((call) => `[call] ${call.name} ${call.arguments}`),
    `[finish: ${finishReason}]`,
  ].join("\n");
}
