import type { Repair } from "../repair.ts";
import { SAMPLES } from "../../conversation/samples.ts";
import { appending, literal, replacing, when } from "../edits.ts";
import { turnsOf } from "../../probe/turns.ts";

export const missingPrompt: Repair = {
  id: "missing-prompt",
  purpose: "chat",
  summary: "The assistant's header is printed when, and only when, a reply is asked for",
  rules: ["generation-prompt"],
  takes: ({ about }) => about?.after === "user",
  shownBy: ({ prober }) => [SAMPLES.plain, SAMPLES.finished].map((each) => prober.probe(each).request),
  mayChange: () => true,
  *propose({ draft, trial: { prober } }) {
    // The header may be there, under a condition that is misspelt or always true.
    const last = draft.nodes.findLast((node) => node.type === "If" && draft.around(node).length === 0);
    const test = last?.type === "If" ? last.arms[0]?.test : undefined;
    if (test?.type === "Constant" || test?.type === "Name")
      yield draft.editing(replacing(test, "add_generation_prompt"));
    const beforeReply = turnsOf(prober)?.beforeReply;
    const tail = prober.render(SAMPLES.plain)?.tail;
    if (tail === undefined || beforeReply === tail || !beforeReply?.startsWith(tail)) return;
    const lines = when("add_generation_prompt", `{{- ${literal(beforeReply.slice(tail.length))} }}`);
    yield draft.editing(appending(draft.text, lines));
  },
};
