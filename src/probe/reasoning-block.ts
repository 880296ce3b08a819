import { markersOf } from "../conversation/markers.ts";
import { REASONING_SAMPLES } from "../conversation/samples.ts";
import type { Prober } from "./prober.ts";
import type { Turns } from "./turns.ts";

/** The markers that a template puts around reasoning, where it prints any. */
function delimiters(prober: Prober): { opener?: string | undefined; closer?: string | undefined } {
  if (prober.reasoning.fields.length === 0) return {};
  for (const conversation of [REASONING_SAMPLES.reasonedReply, REASONING_SAMPLES.reasonedCall]) {
    const rendering = prober.render(conversation);
    const range = rendering?.rangeOf(rendering.fields.find(({ kind }) => kind === "reasoning"));
    if (!rendering || !range) continue;
    const { text } = rendering;
    return { opener: markersOf(text.slice(0, range.start)).at(-1), closer: markersOf(text.slice(range.end))[0] };
  }
  return {};
}

/** The state of the reasoning block at the end of `header`, the text that leads from a user's message to a reply. */
export function blockAtEnd(header: string, prober: Prober, turns: Turns | undefined): "open" | "closed" | "none" {
  const last = markersOf(header).at(-1);
  if (last === undefined || last === turns?.assistantSign || turns?.beforeUser.includes(last)) return "none";
  const { opener, closer } = delimiters(prober);
  if (last === closer || last.startsWith("</")) return "closed";
  if (last === markersOf(turns?.beforeReply ?? "").at(-1)) return "none";
  return last === opener || /^<[\w:]+>$/.test(last) ? "open" : "none";
}
