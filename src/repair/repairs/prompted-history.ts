import type { Repair } from "../repair.ts";
import { hasReply } from "./stable-history.ts";
import { byMode, capturesOf, modesOf, PRINT_TURN, TURN, type Mode } from "../captured-turn.ts";
import { literal, when } from "../edits.ts";
import { Trial } from "../trial.ts";
import type { ChatRequest } from "../../chat/request.ts";
import { SAMPLES } from "../../conversation/samples.ts";
import { markersOf, sharedStart } from "../../conversation/markers.ts";

export const promptedHistory: Repair = {
  id: "prompted-history",
  purpose: "training",
  summary: "A reply in history starts as the generation prompt made it start",
  rules: ["prefix-broken"],
  shownBy: ({ samples }) => samples,
  mayChange: hasReply,
  *propose({ draft, trial }) {
    const modes = modesOf(trial);
    const gaps = new Map(modes.map((mode) => [mode, gapOf(trial, mode)]));
    const header = [...gaps.values()].find(Boolean)?.header;
    if (header === undefined || draft.source.variables.has("turn_opening")) return;
    const valued = (pick: (gap: Gap) => string): string =>
      byMode(modes, (mode) => {
        const gap = gaps.get(mode);
        return literal(gap ? pick(gap) : "");
      });
    for (const { item, printing } of capturesOf(draft)) {
      const rest = `${TURN}[${literal(header)} | length:]`;
      const closing = valued(({ closing: text }) => text);
      yield printing([
        "{#- A reply repeats what the generation prompt wrote for it. #}",
        `{%- set turn_opening = ${valued(({ opening }) => opening)} %}`,
        ...when(
          `${item}.role == 'assistant' and ${TURN}.startswith(${literal(header)}) and not ${rest}.startswith(turn_opening)`,
          `{%- set ${TURN} = ${literal(header)} + turn_opening + ${closing === "''" ? "" : `(${closing}) + `}${rest} %}`,
        ),
        PRINT_TURN,
      ]);
    }
  },
};

interface Gap {
  /** What the prompt and history agree on, from the start of the reply's turn. */
  readonly header: string;
  /** What only the prompt goes on with. */
  readonly opening: string;
  /** What ends the block that `opening` leaves open. */
  readonly closing: string;
}

function gapOf({ prober }: Trial, mode: Mode): Gap | undefined {
  const render = (request: ChatRequest) => prober.send(mode.set(prober.spell(request))).rendering;
  const [prompt, unprompted, history] = [SAMPLES.plain, SAMPLES.unprompted, SAMPLES.dialogue].map(render);
  const beforeReply = history?.between(0, 1);
  if (
    !prompt ||
    !unprompted ||
    beforeReply === undefined ||
    beforeReply === prompt.tail ||
    !prompt.tail.startsWith(beforeReply)
  )
    return undefined;
  const opening = prompt.tail.slice(beforeReply.length);
  const header = beforeReply.slice(sharedStart(beforeReply, unprompted.tail).length);
  const closer = markersOf(opening)
    .at(-1)
    ?.replace(/^(.)(?!\/)/, "$1/");
  const isOpen = closer !== undefined && !opening.includes(closer);
  // The marker that closes the block has to be the template's own.
  if (isOpen && !prompt.source.text.includes(closer)) return undefined;
  return { header, opening, closing: isOpen ? closer + (opening.endsWith("\n") ? "\n\n" : "") : "" };
}
