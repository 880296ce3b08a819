import type { Repair } from "../repair.ts";
import { appending, before, keyOf, replacing, type Edit } from "../edits.ts";
import type { Finding } from "../../checks/finding.ts";
import type { Draft } from "../draft.ts";
import type { ChatRequest } from "../../chat/request.ts";
import type { Node } from "../../jinja/syntax/ast.ts";
import type { JsonObject } from "../../jinja/json.ts";
import type { Trial } from "../trial.ts";
import { SAMPLES } from "../../conversation/samples.ts";
import { printedAt } from "../../probe/blame.ts";
import { turnsOf } from "../../probe/turns.ts";
import { parse } from "../../jinja/syntax/parser.ts";
import { operandCode } from "../printers.ts";
import { breaksIn } from "../training-samples.ts";

const SWITCH = "stable_history";

/** Pairs of them are tried too. */
const MOST_CONDITIONS = 12;

/** A condition, and the answer that it is made to give. */
interface Forcing {
  readonly test: Node;
  readonly holds: boolean;
}

interface Rating {
  readonly breaks: number;
  /** It prints a finished exchange as before, which is what the model was trained to write. */
  readonly keepsLast: boolean;
  /** It prints results as before. */
  readonly keepsResults: boolean;
}

/** A break that only the cache suffers, in a tool loop, calls for no repair. */
export const isOfTraining = ({ note, request }: Finding): boolean => !note || !request?.tools;

export const stableHistory: Repair = {
  id: "stable-history",
  purpose: "training",
  summary: "A turn is printed the same way wherever it stands",
  rules: ["prefix-broken"],
  takes: isOfTraining,
  shownBy: (trial) => trial.samples,
  mayChange: (request) => hasReply(request) || !request.add_generation_prompt,
  *propose({ draft, trial }) {
    const tests = positionalTests(draft);
    const rate = rater(trial);
    // One template answers for every forcing, since compiling costs far more than rendering.
    const switchable = rate(
      draft.editing(
        ...tests.map((test, at) =>
          replacing(test, `(forced_${at} if forced_${at} is defined else (${draft.code(test)}))`),
        ),
      ),
    );
    const forcing = (...forcings: Forcing[]) => ({
      ...switchable(Object.fromEntries(forcings.map(({ test, holds }) => [`forced_${tests.indexOf(test)}`, holds]))),
      drafts: () => forced(draft, forcings, trial.prober.reasoning.fields),
    });
    const now = switchable({});
    const best = <Candidate extends Rating>(candidates: readonly Candidate[]): Candidate[] =>
      candidates
        .filter(({ breaks, keepsResults }) => keepsResults && breaks < now.breaks)
        .toSorted((a, b) => Number(b.keepsLast) - Number(a.keepsLast) || a.breaks - b.breaks);

    const singles = tests.flatMap((test) => [true, false].map((holds) => ({ test, holds })));
    const others = [...withoutEpilogue(draft, trial), ...withFixedSystem(draft), ...withOneHeader(draft, trial)];
    const simple = best([
      ...singles.map((each) => forcing(each)),
      ...others.map((each) => ({ ...rate(each)({}), drafts: () => [each] })),
    ]);
    const pairs = (): ReturnType<typeof forcing>[] =>
      singles.flatMap((first) =>
        singles.filter(({ test }) => test.start >= first.test.end).map((second) => forcing(first, second)),
      );
    for (const { drafts } of simple[0]?.keepsLast ? simple : best([...simple, ...pairs()])) yield* drafts();
  },
};

export function hasReply({ messages }: ChatRequest): boolean {
  return messages.some(({ role }) => role === "assistant");
}

/** Reasoning that is now printed in history may be null there, which the second allows for. */
function forced(draft: Draft, forcings: readonly Forcing[], reasoningFields: readonly string[]): Draft[] {
  const edits = forcings.map(({ test, holds }) => {
    const [parent] = draft.around(test);
    const code = holds ? `${SWITCH} or ${draft.code(test)}` : `not ${SWITCH} and ${draft.code(test)}`;
    return replacing(test, holds && parent?.type === "Logical" && parent.operator === "and" ? `(${code})` : code);
  });
  const forNull = draft.nodes.flatMap((node): Edit[] =>
    node.type === "Test" && node.name === "defined" && reasoningFields.includes(keyOf(node.operand) ?? "")
      ? [replacing(node.nameRange, "string")]
      : [],
  );
  return [edits, [...edits, ...forNull]].map((all) => {
    const edited = draft.editing(...all);
    if (draft.source.variables.has(SWITCH)) return edited;
    return edited.startingWith(
      "{#- For training, a turn is printed the same way wherever it stands. #}",
      `{%- set ${SWITCH} = true %}`,
    );
  });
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
  const isForced = ({ start }: Node): boolean => new RegExp(`${SWITCH} (?:or|and) $`).test(draft.text.slice(0, start));
  const found = [...tests, ...assigned]
    .filter((test) => isPositional(test) && inTurn(test))
    .flatMap((test) => operands(test).filter((each) => isPositional(each) && !isForced(each)));
  const isInner = (node: Node): boolean => draft.around(node).some((outer) => found.includes(outer));
  return [...new Set(found)].filter((node) => !isInner(node)).slice(0, MOST_CONDITIONS);
}

/** Without what is printed after the loop, and so only at the very end of a sample. */
function withoutEpilogue(draft: Draft, { prober }: Trial): Draft[] {
  const finished = prober.render(SAMPLES.finished);
  if (!finished) return [];
  const { range } = printedAt(finished, finished.text.length - 1);
  if (draft.loopAround(range) || range.start < draft.start) return [];
  const block = draft.around(range).find((node) => node.type === "Generation" && node.body.length === 1);
  const removed = draft.editing(
    replacing(block ?? range, "{#- Nothing follows the last turn, so that a longer conversation can. -#}"),
  );
  const outermost = parse(draft.text);
  const first = outermost[outermost.findLastIndex((node) => draft.within(node).some(({ type }) => type === "For")) + 1];
  if (!first || draft.text.includes("add_generation_prompt", first.start)) return [removed];
  const asked = [
    before(draft.text, first, ["{%- if add_generation_prompt %}"]),
    appending(draft.text, ["{%- endif %}"]),
  ];
  return [draft.editing(...asked), removed];
}

/** A system prompt that moves along with the last message stays with the first. */
function withFixedSystem(draft: Draft): Draft[] {
  return draft.nodes
    .filter((node) => draft.code(node) === "loop.last" && draft.around(node)[0]?.type === "Logical")
    .map((node) => draft.editing(replacing(node, "loop.first")));
}

/** Where only one of the generation prompt and history opens a turn after a result, the reply goes on in the call's. */
function withOneHeader(draft: Draft, { prober }: Trial): Draft[] {
  const sign = turnsOf(prober)?.assistantSign;
  const history = prober.render(SAMPLES.answered);
  const [asked, inHistory] = [prober.render(SAMPLES.result)?.tail, history?.between(2, 3)];
  if (!history || sign === undefined || !inHistory || asked?.includes(sign) === inHistory.includes(sign)) return [];
  const unless = (test: Node, condition: string): Draft =>
    draft.editing(replacing(test, `${operandCode(draft, test)} and ${condition}`));
  const testOf = (node: Node | undefined): Node[] =>
    node?.type === "If" && !node.otherwise ? node.arms.slice(0, 1).map(({ test }) => test) : [];
  if (!inHistory.includes(sign)) {
    const prompts = draft.nodes.flatMap(testOf).filter((test) => draft.code(test) === "add_generation_prompt");
    return prompts.map((test) => unless(test, "messages[-1].role != 'tool'"));
  }
  const { range } = printedAt(history, (history.messageRange(2)?.end ?? 0) + inHistory.indexOf(sign));
  const { item } = draft.loopAround(range) ?? {};
  return testOf(draft.around(range).find(({ type }) => type === "If")).map((test) =>
    unless(test, `not (${item}.role == 'assistant' and not loop.first and loop.previtem.role == 'tool')`),
  );
}

function rater(trial: Trial): (draft: Draft) => (variables: JsonObject) => Rating {
  const [first = SAMPLES.finished] = trial.samples;
  const finished = trial.text({ request: first });
  const round = trial.prober.spell(SAMPLES.parallelCalls);
  const results = trial.prober.send(round).rendering;
  const [calls, last] = [1, round.messages.length - 1].map((index) => results?.messageRange(index)?.end);
  const unspaced = (text = ""): string => text.replaceAll(/\s/g, "");
  const framed = calls && last ? unspaced(results?.text.slice(calls, last)) : "";
  return (draft) => {
    const render = trial.quickRenderer(draft.text);
    return (variables) => ({
      breaks: trial.samples.flatMap((sample) => breaksIn(sample, (stage) => render(stage, variables))).length,
      keepsLast: render(first, variables) === finished,
      keepsResults: unspaced(render(round, variables)).includes(framed),
    });
  };
}
