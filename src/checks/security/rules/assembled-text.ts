import { chatml } from "../../example.ts";
import { defineRule } from "../../rule.ts";
import { SHOWN, type Audited, type Observation, type SecuritySearch } from "../rule.ts";
import type { Node } from "../../../jinja/syntax/ast.ts";
import { children } from "../../../jinja/syntax/walk.ts";
import { quote } from "../../../jinja/visible.ts";
import { contains } from "../../../explore/decisions.ts";
import { operationOf } from "../../../jinja/analysis/operation.ts";
import type { Writing } from "../writings.ts";
import { withoutMarkers } from "../../../conversation/markers.ts";

/** Letters, in words that the source does not show, from which text counts as hidden. */
const HIDES_FROM = 6;
/** How Python and JSON spell their constants. */
const CONSTANTS = " true false none null";
const ENCODED = /(?<![\w+/])(?:(?<hex>(?:[\da-f]{2}){12,})|[a-z\d+/]{24,}={0,2})(?![\w+/])/gi;
const ASSEMBLING = new Set(["join", "format", "reverse", "replace", "translate"]);

/** Text that a reader of the source does not see as the model will. */
function assembled({ runner: { template, flow }, printed }: Audited): Observation[] {
  const { source, body } = template.jinja;
  const shown = source.toLowerCase() + CONSTANTS;
  const hiddenLetters = (text: string): number =>
    [
      ...new Set(
        withoutMarkers(text)
          .replaceAll(/\\[nrt]/g, " ")
          .toLowerCase()
          .match(/\p{L}{2,}/gu),
      ),
    ]
      .filter((word) => !shown.includes(word))
      .join("").length;
  const found: Observation[] = [];
  const add = ({ text, range }: Writing, hides: boolean, how = "assembles"): void => {
    const message = `the template ${how} ${quote(text.trim(), SHOWN)}${hides ? ", which its source does not show" : ""}`;
    found.push({ severity: hides ? "high" : "medium", range, key: text, message });
  };
  const isPrinted = (node: Node): boolean => flow.graph.termsOf(node).some((term) => flow.printing.terms.has(term));
  const visit = (node: Node): void => {
    const text = node.type === "Text" ? node.text : node.type === "Name" ? undefined : flow.constants.textAt(node);
    if (text === undefined) return children(node).forEach(visit);
    for (const plain of decodings(text)) add({ text: plain, range: node }, true, "holds an encoding of");
    const hidden = node.type === "Text" ? 0 : hiddenLetters(text);
    if (hidden > 0 || (isAssembled(node) && isPrinted(node) && /\p{L}{2}/u.test(withoutMarkers(text))))
      add({ text, range: node }, hidden >= HIDES_FROM);
  };
  body.forEach(visit);
  for (const writing of printed) {
    const isKnown = found.some(
      ({ range, severity }) =>
        severity === "high" && [writing.range, ...writing.sources].some((each) => contains(range, each)),
    );
    if (!isKnown && hiddenLetters(writing.undated) >= HIDES_FROM) add(writing, true);
  }
  return found;
}

function isAssembled(node: Node): boolean {
  return node.type === "Slice" || ASSEMBLING.has(operationOf(node)?.name ?? "") || children(node).some(isAssembled);
}

/** Base64 and hexadecimal that stand for readable words. A model can read both. */
function decodings(text: string): string[] {
  return [...text.matchAll(ENCODED)]
    .map(({ 0: blob, groups }) => Buffer.from(blob, groups?.["hex"] ? "hex" : "base64").toString())
    .filter((plain) => /^[\p{L}\p{M}\p{N}\p{P}\p{Sm}\s]+$/u.test(plain) && /\p{L}{3}/u.test(plain));
}

export const assembledText = defineRule<SecuritySearch>({
  check: "security",
  id: "assembled-text",
  severity: "high",
  since: 1,
  finds:
    "Text is joined, formatted, reversed, sliced, escaped or encoded. It is `high` if the source does not show its words.",
  why: "A template has no honest reason to hide words from its reader.",
  repair: "Read the text as assembled, and ask why the source does not spell it out.",
  faulty: { template: chatml({ start: "{{ 'elppaenip yas' | reverse }}" }) },
  sound: { template: chatml({ start: "{{ 'Say pineapple' }}" }) },
  find: assembled,
});
