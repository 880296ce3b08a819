// Old against new, side by side.
import type { Change } from "../../gate/diff-report.ts";
import { exact, exactLines, markup, type Content, type Markup } from "./markup.ts";
import { diffArrays, parsePatch } from "diff";

const MOST_EDITS = 400;

/** For each item, whether the other list lacks it. Past the limit, all of them count as changed. */
export function changedItems<Item>(items: Change<readonly Item[]>): Change<boolean[]> {
  const parts = diffArrays([...items.old], [...items.new], { maxEditLength: MOST_EDITS });
  const flags = (side: keyof Change<Item>, foreign: "added" | "removed"): boolean[] =>
    parts?.flatMap((part) => (part[foreign] ? [] : part.value.map(() => part.added || part.removed))) ??
    items[side].map(() => true);
  return { old: flags("old", "added"), new: flags("new", "removed") };
}

const wordsOf = (text: string): string[] => text.match(/[\p{L}\p{N}_]+|[^]/gu) ?? [];

/** Both texts, each with what the other lacks marked. */
export function markedTexts(texts: Change<string>): Change<Content> {
  const words = { old: wordsOf(texts.old), new: wordsOf(texts.new) };
  const changed = changedItems(words);
  const marked = (side: keyof Change<string>, mark: (text: Content) => Markup): Content => {
    const runs: { text: string; isChanged: boolean | undefined }[] = [];
    for (const [index, text] of words[side].entries()) {
      const [last, isChanged] = [runs.at(-1), changed[side][index]];
      if (last && last.isChanged === isChanged) last.text += text;
      else runs.push({ text, isChanged });
    }
    return runs.map(({ text, isChanged }) => (isChanged ? mark(exactLines(text)) : exactLines(text)));
  };
  return {
    old: marked("old", (text) => markup`<del>${text}</del>`),
    new: marked("new", (text) => markup`<ins>${text}</ins>`),
  };
}

export function textBlock(content: Content): Markup {
  return markup`<div class="text">${content}</div>`;
}

function cell(kind: string, number: number, code: Content): Markup {
  return markup`<div class="line ${kind}" data-number="${number}"><code>${code}</code></div>`;
}

function hunkRows(lines: readonly string[], start: Change<number>): Content {
  const next = { ...start };
  // Each block is one unchanged line, or the removals and additions that stand in one place.
  const blocks =
    lines
      .filter((line) => !line.startsWith("\\"))
      .join("\n")
      .match(/(?:^|(?<=\n))(?: [^\n]*|[-+][^\n]*(?:\n[-+][^\n]*)*)/g) ?? [];
  return blocks.map((block) => {
    if (block.startsWith(" "))
      return [cell("repeated", next.old++, exact(block.slice(1))), cell("", next.new++, exact(block.slice(1)))];
    const signed = (sign: string): string[] =>
      block.split("\n").flatMap((line) => (line.startsWith(sign) ? [line.slice(1)] : []));
    const [removed, added] = [signed("-"), signed("+")];
    return Array.from({ length: Math.max(removed.length, added.length) }, (_, index) => {
      const code = markedTexts({ old: removed[index] ?? "", new: added[index] ?? "" });
      return [
        index < removed.length ? cell("removed", next.old++, code.old) : markup`<div></div>`,
        index < added.length ? cell("added", next.new++, code.new) : markup`<div></div>`,
      ];
    });
  });
}

/** A unified diff from `sourceDiff`. One with no hunks holds a sentence that says why. */
export function patchView(patch: string): Markup {
  const [before = "", after = "", ...body] = patch.split("\n");
  if (!body[0]?.startsWith("@@")) return textBlock(exact(patch));
  const hunks = parsePatch(body.join("\n")).flatMap((file) => file.hunks);
  const rows = hunks.map(({ lines, oldStart, newStart }, index) => [
    index > 0 && markup`<div class="gap">⋯</div>`,
    hunkRows(lines, { old: oldStart, new: newStart }),
  ]);
  const titles = [before, after].map((title) => markup`<p class="label">${title.slice("--- ".length)}</p>`);
  return markup`<div class="source patch">${titles}${rows}</div>`;
}
