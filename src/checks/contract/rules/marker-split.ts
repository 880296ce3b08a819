import { quote } from "../../../jinja/visible.ts";
import type { Tokenizer } from "../../../model/tokenizer/tokenizer.ts";
import { isBarred, MARKER } from "../../../conversation/markers.ts";
import { SAMPLES } from "../../../conversation/samples.ts";
import { printedAt } from "../../../probe/blame.ts";
import type { ContractSearch, Fault } from "../rule.ts";
import { defineRule } from "../../rule.ts";
import { chatml, SOUND } from "../../example.ts";

/** Also one that a typing slip has left with a space in it, or without its end. */
const CANDIDATE = new RegExp(String.raw`${MARKER.source}|<[|｜][^<>\n]{1,60}>?`, "gu");

const counts = new WeakMap<Tokenizer, Map<string, Promise<number>>>();

function tokenCount(tokenizer: Tokenizer, marker: string): Promise<number> {
  const known = counts.get(tokenizer) ?? new Map<string, Promise<number>>();
  const count =
    known.get(marker) ??
    tokenizer
      .tokenize(marker)
      .then((tokens) => (tokens.some(({ control, piece }) => control && piece === marker) ? 1 : tokens.length));
  counts.set(tokenizer, known.set(marker, count));
  return count;
}

export const markerSplit = defineRule<ContractSearch>({
  check: "contract",
  id: "marker-split",
  severity: "high",
  since: 1,
  finds: "A marker that is several tokens of ordinary text in the model's vocabulary.",
  why: "The model reads it as words, not as the edge of a turn.",
  repair: "Spell the marker as the vocabulary does, or use the tokenizer that this template was written for.",
  faulty: { template: chatml({ turn: "<|im_begin|>{{ m.role }}\n{{ m.content }}<|im_end|>" }) },
  sound: SOUND,
  async inPrompt(rendering, { prober, turns, skip }) {
    const { tokenizer } = prober.renderer.model;
    if (!tokenizer) {
      skip("turn markers are not checked against a vocabulary without a tokenizer");
      return [];
    }
    const frame = [turns?.beforeReply, turns?.beforeUser, prober.render(SAMPLES.plain)?.tail].join("\n");
    const faults: Fault[] = [];
    for (const [marker, offset] of new Map(rendering.ownMatches(CANDIDATE).map((each) => [each.text, each.offset]))) {
      const inEveryTurn = frame.includes(marker);
      const barred = isBarred(marker) || /^<[|｜]/.test(marker);
      if (!barred && (!inEveryTurn || isElement(marker, rendering.source.text))) continue;
      const count = await tokenCount(tokenizer, marker);
      if (count === 1) continue;
      faults.push({
        message: `the marker ${quote(marker)} is ${count} tokens of ordinary text in this vocabulary, not one`,
        key: marker,
        site: printedAt(rendering, offset),
        blocks: inEveryTurn,
        // Some models are trained on `[INST]` as plain text.
        severity: marker.startsWith("[") ? "medium" : "high",
      });
    }
    return faults;
  },
});

/** XML elements may well be meant as text. */
function isElement(marker: string, source: string): boolean {
  const name = /^<\/?([\w:-]+)>$/.exec(marker)?.[1];
  return name !== undefined && source.includes(`<${name}>`) && source.includes(`</${name}>`);
}
