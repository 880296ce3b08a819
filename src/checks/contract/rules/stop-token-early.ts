import { quote } from "../../../jinja/visible.ts";
import { MARKER } from "../../profile/atoms.ts";
import { PROBES, REASONING_PROBES } from "../../profile/conversations.ts";
import { printedAt, type Fault, type Rule } from "../rule.ts";
import { servedStops, stopsAt } from "../stops.ts";

const REPLIES_IN_PIECES = [
  REASONING_PROBES.reasonedReply,
  REASONING_PROBES.reasonedCall,
  PROBES.spokenCall,
  PROBES.parallelCalls,
];

export const stopTokenEarly: Rule = {
  id: "stop-token-early",
  severity: "medium",
  repair: "Separate the pieces of a reply with something else, or take the token off the list of stop tokens.",
  async inTemplate(context) {
    const { prober } = context;
    const list = servedStops(context);
    // llama.cpp strikes such a token off its list for the formats that it knows.
    if (!list || (prober.renderer.model.files.kind === "gguf" && !context.stopTokens)) return [];
    const faults: Fault[] = [];
    for (const rendering of REPLIES_IN_PIECES.flatMap((conversation) => prober.render(conversation) ?? [])) {
      const reply = rendering.messageRange(1);
      if (!reply || reply.end > (rendering.messageRange(2)?.start ?? Infinity)) continue;
      for (const marker of rendering
        .ownMatches(MARKER)
        .filter(({ offset }) => reply.start < offset && offset < reply.end)) {
        if (!(await stopsAt(marker, list, prober.renderer.model.tokenizer))) continue;
        const message = `the stop token ${quote(marker.text)} stands inside a reply, so a server stops before the rest of it`;
        faults.push({
          message,
          key: marker.text,
          site: printedAt(rendering, marker.offset),
          request: rendering.request,
        });
      }
    }
    return faults;
  },
};
