import type { Repair } from "../repair.ts";
import { appending, before, replacing, type Edit } from "../edits.ts";
import { Draft } from "../draft.ts";
import type { ChatRequest } from "../../chat/request.ts";
import type { Node } from "../../jinja/syntax/ast.ts";
import { Trial } from "../trial.ts";
import { SAMPLES } from "../../conversation/samples.ts";
import { printedAt } from "../../probe/blame.ts";
import { unlessRefused } from "../../chat/attempt.ts";
import { ChatTemplate } from "../../chat/chat-template.ts";
import { fixedClock } from "../../conversation/clock.ts";
import { stagesOf } from "../../probe/transitions.ts";
import { Template } from "../../jinja/template.ts";

const SWITCH = "stable_history";

/** Pairs of them are tried too. */
const MOST_CONDITIONS = 12;

export const stableHistory: Repair = {
  id: "stable-history",
  purpose: "training",
  summary: "A turn is printed the same way wherever it stands",
  rules: ["prefix-broken"],
  shownBy: ({ samples }) => samples,
  mayChange: (request) => hasReply(request) || !request.add_generation_prompt,
  *propose({ draft, trial }) {
    const forced = (forcings: readonly Edit[]): Draft => {
      const edited = draft.editing(...forcings);
      if (draft.source.variables.has(SWITCH)) return edited;
      return edited.startingWith(
        "{#- For training, a turn is printed the same way wherever it stands. #}",
        `{%- set ${SWITCH} = true %}`,
      );
    };
    const singles = positionalTests(draft).flatMap((test) => [
      replacing(test, `(${SWITCH} or ${draft.code(test)})`),
      replacing(test, `(not ${SWITCH} and ${draft.code(test)})`),
    ]);
    const pairs = singles.flatMap((first) =>
      singles.filter(({ start }) => start >= first.end).map((second) => [first, second]),
    );
    const now = rated(draft, trial);
    const best = (drafts: readonly Draft[]): Draft[] =>
      drafts
        .map((each) => ({ draft: each, ...rated(each, trial) }))
        .filter(({ breaks }) => breaks < now.breaks)
        // What the last reply looks like is what the model was trained to write.
        .toSorted(
          (a, b) => Number(a.finished !== now.finished) - Number(b.finished !== now.finished) || a.breaks - b.breaks,
        )
        .map((each) => each.draft);
    const simple = [
      ...singles.map((edit) => forced([edit])),
      ...withoutEpilogue(draft, trial),
      ...withFixedSystem(draft),
    ];
    const keeping = best(simple);
    const isKept = keeping[0] && rated(keeping[0], trial).finished === now.finished;
    yield* isKept ? keeping : best([...keeping, ...pairs.map(forced)]);
  },
};

export function hasReply({ messages }: ChatRequest): boolean {
  return messages.some(({ role }) => role === "assistant");
}

/** The conditions in the loop that ask where a message stands, or what follows it. */
function positionalTests(draft: Draft): Node[] {
  const tests = draft.nodes.flatMap((node) =>
    node.type === "If" ? node.arms.map(({ test }) => test) : node.type === "Conditional" ? [node.test] : [],
  );
  const operands = (node: Node): Node[] =>
    node.type === "Logical" ? [...operands(node.left), ...operands(node.right)] : [node];
  const isPositional = (node: Node): boolean =>
    /last|future|index0? *[<>]|[<>]=? *loop|generation_prompt|\| *length *-/.test(draft.code(node));
  const inTurn = (node: Node): boolean => {
    const depth = draft.around(node).filter(({ type }) => type === "For").length;
    return depth === 1 || (depth > 0 && !draft.code(node).includes("loop.last"));
  };
  const assigned = draft.nodes.flatMap((node) =>
    node.type === "Assign" && ["Logical", "Compare"].includes(node.value.type) ? [node.value] : [],
  );
  const found = [...tests, ...assigned]
    .filter((test) => inTurn(test) && isPositional(test) && !draft.code(test).includes(SWITCH))
    .flatMap((test) => operands(test).filter(isPositional));
  return [...new Set(found)].slice(0, MOST_CONDITIONS);
}

/** Without what is printed after the loop, and so only at the very end of a sample. */
function withoutEpilogue(draft: Draft, { prober }: Trial): Draft[] {
  const finished = prober.render(SAMPLES.finished);
  if (!finished) return [];
  const { range } = printedAt(finished, finished.text.length - 1);
  if (draft.loopAround(range) || range.start < draft.start) return [];
  const { body: outermost } = new Template(draft.text);
  const first = outermost[outermost.findLastIndex((node) => draft.within(node).some(({ type }) => type === "For")) + 1];
  const asked = first && [
    before(draft.text, first, ["{%- if add_generation_prompt %}"]),
    appending(draft.text, ["{%- endif %}"]),
  ];
  return [
    ...(asked ? [draft.editing(...asked)] : []),
    draft.editing(replacing(range, "{#- Nothing follows the last turn, so that a longer conversation can. -#}")),
  ];
}

/** A system prompt that moves along with the last message stays with the first. */
function withFixedSystem(draft: Draft): Draft[] {
  return draft.nodes
    .filter((node) => draft.code(node) === "loop.last" && draft.around(node)[0]?.type === "Logical")
    .map((node) => draft.editing(replacing(node, "loop.first")));
}

/** By plain renders, since there are many drafts to compare. */
function rated(draft: Draft, { subject, samples }: Trial): { breaks: number; finished: string | undefined } {
  const template = unlessRefused(
    () => new ChatTemplate(draft.text, { specialTokens: subject.model.files.specialTokens }),
  );
  const render = (request: ChatRequest): string | undefined =>
    unlessRefused(() => template?.render(request, { now: fixedClock() }));
  let breaks = 0;
  for (const sample of samples) {
    const texts = stagesOf(sample).map(render);
    breaks += texts.filter((text, index) => index > 0 && !text?.startsWith(texts[index - 1] ?? "")).length;
  }
  return { breaks, finished: samples[0] && render(samples[0]) };
}
