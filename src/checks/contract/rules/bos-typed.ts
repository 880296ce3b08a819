import { BOS, chatml, withCase, type Example } from "../../example.ts";
import { defineRule } from "../../rule.ts";
import type { ContractSearch, Fault } from "../rule.ts";
import { bosOf } from "../bos.ts";
import { aboutField } from "../wording.ts";
import { quote } from "../../../jinja/visible.ts";
import { printedAt } from "../../../probe/blame.ts";

const saying = (content: string): Example =>
  withCase(`messages: [{ role: user, content: "${content}" }]\n`, {
    ...BOS,
    template: chatml({ start: "{{ bos_token }}" }),
  });

export const bosTyped = defineRule<ContractSearch>({
  check: "contract",
  id: "bos-typed",
  severity: "high",
  since: 2,
  finds: "The BOS token typed into a message of your own case.",
  why: "The model reads it as the start of a new text, in the middle of the prompt.",
  repair: "Take it out of the message: the template or the tokenizer adds BOS where it belongs.",
  faulty: saying("<|endoftext|>Hi"),
  sound: saying("Hi"),
  async inPrompt(rendering, { prober }, { own }) {
    const { text: bos } = own ? await bosOf(prober.renderer.model) : { text: undefined };
    if (bos === undefined) return [];
    return rendering.fields.flatMap((field): Fault[] => {
      const span =
        field.text.includes(bos) &&
        rendering.spansOf(field).find(({ start, end }) => rendering.text.slice(start, end).includes(bos));
      return span
        ? [
            {
              ...aboutField(rendering, field, `holds the BOS token ${quote(bos)}`),
              key: "",
              site: printedAt(rendering, span.start),
            },
          ]
        : [];
    });
  },
});
