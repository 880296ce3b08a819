import type { Repair } from "../repair.ts";
import { placedBlocks } from "../placed-blocks.ts";
import { edgesOf, type Edges } from "../reply-edges.ts";
import { Trial, UNCLOSED } from "../trial.ts";
import { byMode, capturesOf, PRINT_TURN, TURN, type Capture } from "../captured-turn.ts";
import { Draft } from "../draft.ts";
import type { Range } from "../../jinja/syntax/ast.ts";
import { literal, nested, removing, replacing, type Edit } from "../edits.ts";

export const generationBlocks: Repair = {
  id: "generation-blocks",
  purpose: "training",
  summary: "A generation block holds each reply and its stop token",
  rules: ["assistant-mask"],
  shownBy: ({ samples }) => samples,
  mustClear: ({ id }) => id !== UNCLOSED,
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

function* masking(draft: Draft, capture: Capture, trial: Trial): Iterable<Draft> {
  const edges = edgesOf(trial, printing(capture, { start: { finding: [], at: "" }, end: "" }));
  if (!edges) return;
  const { stops, trailing } = edges;
  const afterText = stops.length > 0 ? startingWith(listOf(stops)) : undefined;
  const cutting = printing(capture, {
    start: byText(edges),
    end: trailing > 0 ? `(${TURN}.rstrip() | length)` : "",
    stop: afterText,
  });
  yield* placedBlocks(draft, capture, cutting, trial);
  // Where a macro or a variable holds the whole turn, only its text can be cut.
  yield cutting;
  // The security scan cannot always tell that a cut which reads the turn's text only moves the mask.
  const [reply = "", call = reply] = stops.map(literal);
  const stop = stops.length > 0 ? after(`${call} if ${capture.item}.role == 'tool' else ${reply}`) : undefined;
  yield printing(capture, { start: byRole(edges, capture), end: trailing > 0 ? `-${trailing}` : "", stop });
}

/** An offset into the turn, and the lines that find it. */
interface Cut {
  readonly finding: readonly string[];
  readonly at: string;
}

const marked = (text: string): string => `{%- generation %}{{- ${text} }}{%- endgeneration %}`;

/** `stop` ends the part of the next turn that the model writes. */
function printing(capture: Capture, { start, end, stop }: { start: Cut; end: string; stop?: Cut | undefined }): Draft {
  const afterReply = stop && [
    `{%- elif not loop.first and ${previousRole(capture)} == 'assistant' %}`,
    ...nested([
      "{#- The model stops by opening the next turn. #}",
      ...stop.finding,
      marked(`${TURN}[:${stop.at}]`),
      `{{- ${TURN}[${stop.at}:] }}`,
    ]),
  ];
  return capture.printing([
    `{%- if ${capture.item}.role == 'assistant' %}`,
    ...nested([
      "{#- The model writes what follows the generation prompt, up to its stop token. #}",
      ...start.finding,
      ...(start.at === "" ? [] : [`{{- ${TURN}[:${start.at}] }}`]),
      marked(start.at + end === "" ? TURN : `${TURN}[${start.at}:${end}]`),
      ...(end === "" ? [] : [`{{- ${TURN}[${end}:] }}`]),
    ]),
    ...(afterReply ?? []),
    "{%- else %}",
    ...nested([PRINT_TURN]),
    "{%- endif %}",
  ]);
}

const previousRole = ({ list }: Capture): string => `${list}[loop.index0 - 1].role`;

const listOf = (texts: readonly string[]): string =>
  `[${[...new Set(texts)]
    .filter(Boolean)
    .toSorted((a, b) => a.length - b.length)
    .map(literal)
    .join(", ")}]`;

/** After the last of `leads` that the turn starts with. */
const startingWith = (leads: string): Cut => ({
  finding: [
    "{%- set turn_cut = namespace(at=0) %}",
    `{%- set turn_leads = ${leads} %}`,
    `{%- for lead in turn_leads if ${TURN}.startswith(lead) %}`,
    "    {%- set turn_cut.at = lead | length %}",
    "{%- endfor %}",
  ],
  at: "turn_cut.at",
});

const after = (lead: string): Cut => ({ finding: [`{%- set turn_cut = (${lead}) | length %}`], at: "turn_cut" });

function byText({ headers }: Edges): Cut {
  const leads = byMode([...headers.keys()], (mode) => listOf(headers.get(mode)?.map(({ text }) => text) ?? []));
  return leads === "[]" ? { finding: [], at: "" } : startingWith(leads);
}

function byRole({ headers }: Edges, capture: Capture): Cut {
  const lead = byMode([...headers.keys()], (mode) => {
    const following = (role: string): string | undefined =>
      headers.get(mode)?.find((each) => each.follows === role)?.text;
    const usual = following("user") ?? "";
    const others = ["tool", "assistant"].filter((role) => (following(role) ?? usual) !== usual);
    return others.reduce(
      (rest, role) => `(${literal(following(role) ?? "")} if ${previousRole(capture)} == '${role}' else ${rest})`,
      literal(usual),
    );
  });
  return lead === "''" ? { finding: [], at: "" } : after(lead);
}
