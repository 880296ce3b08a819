import type { Repair } from "../repair.ts";
import { placedBlocks } from "../placed-blocks.ts";
import { edgesOf } from "../reply-edges.ts";
import { UNCLOSED, type Trial } from "../trial.ts";
import { capturesOf, type Capture } from "../captured-turn.ts";
import { cutTurns, withWholeTurns } from "../cut-turn.ts";
import type { Draft } from "../draft.ts";
import type { Range } from "../../jinja/syntax/ast.ts";
import { removing, replacing, type Edit } from "../edits.ts";
import { unlessRefused } from "../../chat/attempt.ts";

export const generationBlocks: Repair = {
  id: "generation-blocks",
  purpose: "training",
  summary: "A generation block holds each reply and its stop token",
  rules: ["assistant-mask"],
  shownBy: (trial) => trial.samples,
  masks: true,
  *propose({ draft, trial, faults }) {
    if (faults.every(({ id }) => id === UNCLOSED)) return;
    for (const bare of withoutBlocks(draft))
      for (const capture of capturesOf(bare)) yield* masking(bare, capture, trial);
  },
};

/** Blocks that are there already are in the wrong place. */
function withoutBlocks(draft: Draft): Draft[] {
  const tags = draft.nodes
    .filter(({ type }) => type === "Generation")
    .flatMap(({ start, end }) => [
      { start, end: draft.text.indexOf("%}", start) + 2 },
      { start: draft.text.lastIndexOf("{%", end - 1), end },
    ]);
  if (tags.length === 0) return [draft];
  // An empty comment strips the same whitespace as the tag did.
  const silenced = (tag: Range): Edit => replacing(tag, draft.code(tag).replace(/%(-?).*?(-?)%/s, "#$1 $2#"));
  return [draft.editing(...tags.map((tag) => removing(draft.text, tag))), draft.editing(...tags.map(silenced))];
}

/** Blocks among the template's own statements are the clearer edit only while they are the shorter one. */
function masking(draft: Draft, capture: Capture, trial: Trial): Draft[] {
  const edges = edgesOf(trial, withWholeTurns(capture));
  if (!edges) return [];
  const { usual, last } = cutTurns(capture, edges, trial.prober.reasoning.fields);
  const placed = unlessRefused(() => [...placedBlocks(draft, capture, usual.at(-1) ?? draft, trial)]) ?? [];
  return [...[...placed, ...usual].toSorted((a, b) => a.text.length - b.text.length), ...last];
}
