import type { Repair } from "../repair.ts";
import type { Draft } from "../draft.ts";
import type { Trial } from "../trial.ts";
import { byMode, capturesOf, modesOf, PRINT_TURN, TURN, type Mode } from "../captured-turn.ts";
import { literal, replacing, when } from "../edits.ts";
import { contains } from "../../explore/decisions.ts";
import type { Range } from "../../jinja/syntax/ast.ts";
import { hasReply } from "./stable-history.ts";
import type { ChatRequest } from "../../chat/request.ts";
import { SAMPLES } from "../../conversation/samples.ts";
import { markersOf, sharedStart, withoutMarkers } from "../../conversation/markers.ts";
import { spanAt } from "../../conversation/paths.ts";

export const promptedHistory: Repair = {
  id: "prompted-history",
  purpose: "training",
  summary: "A reply in history starts as the generation prompt made it start",
  rules: ["prefix-broken"],
  shownBy: ({ samples }) => samples,
  mayChange: hasReply,
  *propose({ draft, trial }) {
    const gaps: Gaps = new Map(modesOf(trial).map((mode) => [mode, gapOf(trial, mode)]));
    const found = [...gaps.values()].filter((gap) => gap !== undefined);
    if (found.length === 0) return;
    yield* atCause(draft, gaps, trial.prober.reasoning.fields);
    yield* inCapturedTurn(draft, gaps);
  },
};

/** Where a reply's start in history parts from the generation prompt. */
interface Gap {
  /** What the two agree on, from the start of the reply's turn. */
  readonly header: string;
  /** What the prompt goes on with. */
  readonly opening: string;
  /** What history goes on with. */
  readonly rest: string;
  /** What history lacks after the header. */
  readonly missing: string;
  /** The template's text there, split where that belongs. */
  readonly cause: { readonly range: Range; readonly before: string; readonly after: string } | undefined;
}

type Gaps = ReadonlyMap<Mode, Gap | undefined>;

const valued = (gaps: Gaps, pick: (gap: Gap) => string): string =>
  byMode([...gaps.keys()], (mode) => {
    const gap = gaps.get(mode);
    return literal(gap ? pick(gap) : "");
  });

function* atCause(draft: Draft, gaps: Gaps, reasoningFields: readonly string[]): Iterable<Draft> {
  const cause = [...gaps.values()].find((gap) => gap?.cause)?.cause;
  const node = cause && draft.nodes.findLast((each) => contains(each, cause.range));
  const text = node?.type === "Text" ? node.text : node?.type === "Constant" ? node.value : undefined;
  const found = cause && typeof text === "string" ? text.indexOf(cause.before + cause.after) : -1;
  if (!cause || !node || typeof text !== "string" || found === -1) return;
  const at = found + cause.before.length;
  const missing = `(${valued(gaps, (gap) => gap.missing)})`;
  const { item } = draft.loopAround(node) ?? {};
  const isPlain = [`${item}.role == 'assistant'`, ...reasoningFields.map((field) => `not ${item}[${literal(field)}]`)];
  // A header may be shared by every role, and by replies that bring reasoning of their own.
  const guarded = item !== undefined && [...gaps.values()].some((gap) => gap?.rest === "");
  const added = guarded ? `(${missing} if ${isPlain.join(" and ")} else '')` : missing;
  const code = [literal(text.slice(0, at)), added, literal(text.slice(at))]
    .filter((piece) => piece !== "''")
    .join(" + ");
  yield draft.editing(replacing(node, node.type === "Text" ? `{{ ${code} }}` : `(${code})`));
}

function* inCapturedTurn(draft: Draft, gaps: Gaps): Iterable<Draft> {
  if (draft.source.variables.has("turn_prompt")) return;
  for (const { item, printing } of capturesOf(draft)) {
    yield printing([
      "{#- A reply repeats what the generation prompt wrote for it. #}",
      `{%- set turn_prompt = ${valued(gaps, ({ header, opening }) => header + opening)} %}`,
      `{%- set turn_plain = ${valued(gaps, ({ header, rest }) => header + rest)} %}`,
      ...when(
        `${item}.role == 'assistant' and ${TURN}.startswith(turn_plain) and not ${TURN}.startswith(turn_prompt)`,
        `{%- set ${TURN} = (${valued(gaps, ({ header, missing, rest }) => header + missing + rest)}) + ${TURN}[turn_plain | length:] %}`,
      ),
      PRINT_TURN,
    ]);
  }
}

function gapOf({ prober }: Trial, mode: Mode): Gap | undefined {
  const render = (request: ChatRequest) => prober.send(mode.set(prober.spell(request))).rendering;
  const [prompt, unprompted, history] = [SAMPLES.plain, SAMPLES.unprompted, SAMPLES.dialogue].map(render);
  const beforeReply = history?.between(0, 1);
  if (!prompt || !unprompted || !history || beforeReply === undefined || beforeReply.startsWith(prompt.tail))
    return undefined;
  const shared = sharedStart(beforeReply, prompt.tail);
  const [opening, rest] = [prompt.tail.slice(shared.length), beforeReply.slice(shared.length)];
  const header = shared.slice(sharedStart(shared, unprompted.tail).length);
  // Only markers and whitespace can be added without putting words into the model's mouth, a channel's name aside.
  if (header === "" || withoutMarkers(opening).trim().includes(" ")) return undefined;
  const closer = markersOf(opening)
    .at(-1)
    ?.replace(/^(.)(?!\/)/, "$1/");
  const isOpen = closer !== undefined && !(opening + rest).includes(closer) && prompt.source.text.includes(closer);
  const closing = isOpen ? closer + (opening.endsWith("\n") ? "\n\n" : "") : "";
  const missing = rest !== "" && opening.endsWith(rest) ? opening.slice(0, -rest.length) : opening + closing;

  const offset = (history.messageRange(0)?.end ?? 0) + shared.length;
  const span = spanAt(history.trace.spans, rest === "" ? offset - 1 : offset);
  const cause =
    span?.origin.kind === "template"
      ? {
          range: span.origin.range,
          before: history.text.slice(span.start, offset),
          after: history.text.slice(offset, span.end),
        }
      : undefined;
  return { header, opening, rest, missing, cause };
}
