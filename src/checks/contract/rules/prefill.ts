import { stringifyJson } from "../../../chat/json.ts";
import { quote } from "../../../jinja/visible.ts";
import { countAtom } from "../../../conversation/markers.ts";
import { blockAtEnd } from "../../../probe/reasoning-block.ts";
import type { Rendering } from "../../../probe/rendering.ts";
import { failureOf, printedAt, type Site } from "../../../probe/blame.ts";
import type { ContractSearch, Fault } from "../rule.ts";
import { defineRule } from "../../rule.ts";
import { chatml, SOUND } from "../../example.ts";
import { showing } from "../wording.ts";

/** The first trimming in the source after the text that precedes `offset`, or else the last before it. */
function trimmerOf(rendering: Rendering, offset: number): Site | undefined {
  const trims = rendering.source.nodes.filter(
    (node) => (node.type === "Filter" || node.type === "Attribute") && /^(?:trim|r?strip)$/.test(node.name),
  );
  const header = printedAt(rendering, offset - 1).range;
  const range = trims.find(({ start }) => start >= header.start) ?? trims.at(-1);
  return range && { copy: rendering.copy, range };
}

export const prefill = defineRule<ContractSearch>({
  check: "contract",
  id: "prefill",
  severity: "medium",
  since: 1,
  finds:
    "A prefill that is trimmed, rewritten or given a second header, or reasoning to continue after its block is closed.",
  why: "The model continues another text than the application gave it.",
  repair: "Print a final assistant message as it is, after one header and before anything that closes it.",
  faulty: { template: chatml({ content: "{{ m.content | trim }}" }) },
  sound: SOUND,
  inPrompt(rendering, { prober, turns }) {
    const { request, text } = rendering;
    const continued = request.continue_final_message;
    if (!continued) return [];
    const last = request.messages.length - 1;
    const name = continued === true ? "content" : continued;
    const field = rendering.fields.findLast(({ message, path }) => message === last && path[2] === name);
    const range = rendering.rangeOf(field);
    if (!field || !range) return [];
    const site = printedAt(rendering, range.start);
    const faults: Fault[] = [];
    if (/\s$/.test(field.text) && !/\s$/.test(text)) {
      const message = `the whitespace that ends a prefill is trimmed, so ${quote(field.text.slice(-20))} is continued from another token`;
      faults.push({
        message,
        key: "trimmed",
        site: trimmerOf(rendering, range.start) ?? site,
        severity: "low",
        repair: "Do not trim the last message, or end prefills on a word.",
      });
    }
    const start = rendering.messageRange(last - 1)?.end;
    const header = start === undefined ? "" : text.slice(start, range.start);
    const sign = turns?.assistantSign;
    if (
      turns &&
      sign !== undefined &&
      rendering.messageRange(last)?.start === range.start &&
      countAtom(header, sign) > countAtom(turns.beforeReply, sign)
    ) {
      faults.push({
        ...showing("a second assistant turn is opened for the prefill", quote(header)),
        key: "reopened",
        site,
      });
    }
    if (field.kind === "reasoning" && blockAtEnd(header, prober, turns) === "closed") {
      faults.push({
        ...showing("a reasoning prefill is printed after its block is closed", quote(header)),
        key: "closed",
        site,
      });
    }
    return faults;
  },
  inTemplate: (context) =>
    context.samples.flatMap((sample): Fault[] => {
      const { request, result, own } = sample;
      const continued = request.continue_final_message;
      if (own || !continued || "value" in result || "kind" in result.refusal) return [];
      if (continued !== true && !context.prober.reasoning.fields.includes(continued)) return [];
      // Text that is lost without the prefill too is another rule's finding.
      const whole = context.prober.send({ ...request, continue_final_message: false }).rendering;
      if (!whole?.messageRange(request.messages.length - 1)) return [];
      const site = failureOf(sample, context.prober, "</think>", "assistant");
      return [
        {
          message: `the template rewrites a prefill such as ${quote(stringifyJson(request.messages.at(-1)?.[continued === true ? "content" : continued]).slice(1, -1))}, so transformers cannot continue it`,
          key: "rewritten",
          site,
          request,
          severity: "low",
        },
      ];
    }),
});
