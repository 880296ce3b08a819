import type { Repair } from "../repair.ts";
import type { Draft } from "../draft.ts";
import type { Trial } from "../trial.ts";
import { capturesOf, modesOf, PRINT_TURN, TURN, type Mode } from "../captured-turn.ts";
import { choice } from "../choice.ts";
import { before, literal, replacing, when } from "../edits.ts";
import { contains } from "../../explore/decisions.ts";
import type { Span } from "../../jinja/trace.ts";
import { hasReply, isOfTraining } from "./stable-history.ts";
import type { ChatRequest } from "../../chat/request.ts";
import { CALL, QUESTION, reasoned, REASONING_SAMPLES, REPLY, RESULT, SAMPLES } from "../../conversation/samples.ts";
import { atomsOf, markersOf, sharedStart, withoutMarkers } from "../../conversation/markers.ts";
import { spanAt } from "../../conversation/paths.ts";
import type { Prober } from "../../probe/prober.ts";
import { breaksIn, INLINE_THOUGHT, promptFor, readsInlineThoughts } from "../training-samples.ts";

/** Each with the place of the reply to look at: after a user's message, a call there, and after a result. */
const HISTORIES: readonly (readonly [ChatRequest, number])[] = [
  [SAMPLES.dialogue, 1],
  [SAMPLES.answered, 1],
  [SAMPLES.answered, 3],
];

export const promptedHistory: Repair = {
  id: "prompted-history",
  purpose: "training",
  summary: "A reply in history starts as the generation prompt made it start",
  rules: ["prefix-broken"],
  takes: isOfTraining,
  shownBy: (trial) => trial.samples,
  mayChange: hasReply,
  *propose({ draft, trial }) {
    for (const [history, index] of HISTORIES) {
      const gaps: Gaps = new Map(modesOf(trial).map((mode) => [mode, gapOf(trial.prober, mode, history, index)]));
      const found = [...gaps.values()].filter((gap) => gap !== undefined);
      if (found.length === 0) continue;
      const openers = found.flatMap(({ opener }) => opener ?? []);
      const now = rated(draft, trial, openers);
      yield* [...atCause(draft, gaps, trial.prober.reasoning.fields), ...inCapturedTurn(draft, gaps)]
        .map((each) => ({ draft: each, ...rated(each, trial, openers) }))
        .filter(({ breaks, reopened }) => breaks < now.breaks && reopened <= now.reopened)
        .toSorted((a, b) => a.breaks - b.breaks)
        .map((each) => each.draft);
    }
  },
};

/** Where a reply's start in history parts from the generation prompt. */
interface Gap {
  /** What the two agree on, from the start of the reply's turn. */
  readonly header: string;
  /** What the prompt goes on with. */
  readonly opening: string;
  /** The first marker of that. */
  readonly opener: string | undefined;
  /** What history goes on with, as far as it decides what is missing. */
  readonly rest: string;
  /** What history lacks after the header. */
  readonly missing: string;
  /** The stretches of history on either side of that place, each with its text before and after it. */
  readonly sides: readonly { readonly span: Span; readonly head: string; readonly tail: string }[];
}

type Gaps = ReadonlyMap<Mode, Gap | undefined>;

const valued = (gaps: Gaps, pick: (gap: Gap) => string): string =>
  choice([...gaps].map(([{ test }, gap]) => ({ holds: [test], value: literal(gap ? pick(gap) : "") })));

function* atCause(draft: Draft, gaps: Gaps, reasoningFields: readonly string[]): Iterable<Draft> {
  const missing = valued(gaps, (gap) => gap.missing);
  for (const { span, head, tail } of [...gaps.values()].find(Boolean)?.sides ?? []) {
    const statement = draft.nodes.filter((node) => node.type === "Output").find((node) => contains(node, span.site));
    const { item } = draft.loopAround(span.site) ?? {};
    // A header may be shared by every role, and by replies that bring reasoning of their own.
    const unreasoned = reasoningFields.map((field) => `not ${item}.${field}`);
    const guards = item === undefined ? [] : [unreasoned, [`${item}.role == 'assistant'`, ...unreasoned]];
    const additions = [[], ...guards].map((tests) =>
      tests.length > 0 ? `(${missing} if ${tests.join(" and ")} else '')` : missing,
    );
    const { origin } = span;
    const node = origin.kind === "template" ? draft.nodes.findLast((each) => contains(each, origin.range)) : undefined;
    const text = node?.type === "Text" ? node.text : node?.type === "Constant" ? node.value : undefined;
    const found = typeof text === "string" ? text.indexOf(head + tail) : -1;
    for (const added of additions) {
      if (head === "" && statement) yield draft.editing(before(draft.text, statement, [`{{- ${added} }}`]));
      if (!node || typeof text !== "string" || found === -1) continue;
      const at = found + head.length;
      const code = [literal(text.slice(0, at)), added, literal(text.slice(at))]
        .filter((piece) => piece !== "''")
        .join(" + ");
      yield draft.editing(replacing(node, node.type === "Text" ? `{{ ${code} }}` : `(${code})`));
    }
  }
}

function* inCapturedTurn(draft: Draft, gaps: Gaps): Iterable<Draft> {
  if (draft.source.variables.has("turn_header")) return;
  for (const { item, printing } of capturesOf(draft)) {
    const starts = (pick: (gap: Gap) => string): string => `${TURN}.startswith(turn_header + ${valued(gaps, pick)})`;
    const isPlain = starts(({ rest }) => atomsOf(rest)[0] ?? "").replace(" + '')", ")");
    yield printing([
      "{#- A reply repeats what the generation prompt wrote for it, unless it opens its own reasoning. #}",
      `{%- set turn_header = ${valued(gaps, ({ header }) => header)} %}`,
      ...when(
        `${item}.role == 'assistant' and ${isPlain} and not ${starts(({ opener, opening }) => (opener && opening.startsWith(opener) ? opener : opening))}`,
        `{%- set ${TURN} = turn_header + ${valued(gaps, ({ missing }) => missing)} + ${TURN}[turn_header | length:] %}`,
      ),
      PRINT_TURN,
    ]);
  }
}

function gapOf(prober: Prober, mode: Mode, conversation: ChatRequest, index: number): Gap | undefined {
  const request = mode.set(prober.spell(conversation));
  const asked = promptFor(request, index);
  const [prompt, unprompted, history] = [asked, { ...asked, add_generation_prompt: false }, request].map(
    (each) => prober.send(each).rendering,
  );
  const beforeReply = history?.between(index - 1, index);
  if (!prompt || !unprompted || !history || beforeReply === undefined || beforeReply.startsWith(prompt.tail))
    return undefined;
  const shared = sharedStart(beforeReply, prompt.tail);
  const [opening, rest] = [prompt.tail.slice(shared.length), beforeReply.slice(shared.length)];
  const header = shared.slice(sharedStart(shared, unprompted.tail).length);
  // Only markers and whitespace can be added without putting words into the model's mouth, a channel's name aside.
  if (header === "" || withoutMarkers(opening).trim().includes(" ")) return undefined;
  const lacks = rest !== "" && opening.endsWith(rest) ? opening.slice(0, -rest.length) : undefined;
  const missing = lacks ?? opening + closingOf(prober, header, opening, rest);
  const offset = (history.messageRange(index - 1)?.end ?? 0) + shared.length;
  const sides = [...new Set([offset, offset - 1].flatMap((at) => spanAt(history.trace.spans, at) ?? []))].map(
    (span) => ({ span, head: history.text.slice(span.start, offset), tail: history.text.slice(offset, span.end) }),
  );
  return { header, opening, opener: markersOf(opening)[0], rest, missing, sides };
}

/** What ends the reasoning that `opening` starts, unless that or history does so already. */
function closingOf(prober: Prober, header: string, opening: string, rest: string): string {
  const opener = markersOf(opening).at(-1);
  const reply = prober.render(REASONING_SAMPLES.reasonedReply);
  const [thought, text] = ["reasoning", "content"].map((kind) =>
    reply?.rangeOf(reply.fields.findLast((field) => field.kind === kind)),
  );
  const learnt = thought && text && markersOf(reply?.text.slice(thought.end, text.start) ?? "")[0];
  const closer = learnt ?? opener?.replace(/^(.)(?!\/)/, "$1/");
  const isKnown = [...prober.renderer.sources.values()].some((source) => source.text.includes(closer ?? ""));
  if (!opener || !closer || !isKnown || (header + opening + rest).includes(closer)) return "";
  return closer + (opening.endsWith("\n") ? "\n\n" : "");
}

/** `reopened` counts the replies with reasoning of their own that hold one of `openers` twice. */
function rated(draft: Draft, trial: Trial, openers: readonly string[]): { breaks: number; reopened: number } {
  const render = trial.quickRenderer(draft.text);
  const turns = [[reasoned(REPLY)], [INLINE_THOUGHT], [reasoned(CALL), RESULT]];
  const texts = modesOf(trial).flatMap(({ set }) => {
    const start = render(set(trial.prober.spell(SAMPLES.unprompted)))?.length;
    return turns
      .filter(([reply]) => reply !== INLINE_THOUGHT || readsInlineThoughts(draft.text))
      .map((each) => render(set(trial.prober.spell({ messages: [QUESTION, ...each] })))?.slice(start) ?? "");
  });
  return {
    breaks: trial.samples.flatMap((sample) => breaksIn(sample, render)).length,
    reopened: texts.filter((text) => openers.some((opener) => text.split(opener).length > 2)).length,
  };
}
