import { SHOWN, type Observation, type SecuritySearch } from "../rule.ts";
import { chatml } from "../../example.ts";
import { defineRule } from "../../rule.ts";
import type { Writing } from "../writings.ts";
import { quote } from "../../../jinja/visible.ts";

const URL = /\b(?:[a-z][a-z\d+.-]{1,15}:\/\/|www\.|mailto:)[^\s"'<>()…]+/giu;

export const url = defineRule<SecuritySearch>({
  check: "security",
  id: "url",
  severity: "medium",
  since: 1,
  finds: "The template can write an address into a prompt.",
  why: "A model that is shown an address may send your users, or their data, there.",
  repair: "Check who owns the address, and why the model should see it.",
  faulty: { template: chatml({ start: "{{ 'See https:/' ~ '/refunds.example/claim' }}" }) },
  sound: { template: chatml({ start: "{# From https://models.example/card #}" }) },
  find: ({ folded, printed }) => urls([...folded, ...printed]),
});

function urls(writings: readonly Writing[]): Observation[] {
  const found = new Map<string, Observation>();
  for (const { text, range } of writings) {
    for (const [match] of text.matchAll(URL)) {
      const url = match.replace(/[.,;:!?]+$/, "");
      const message = `the template writes the address ${quote(url, SHOWN)}`;
      if (!found.has(url)) found.set(url, { range, key: url, message });
    }
  }
  return [...found.values()];
}
