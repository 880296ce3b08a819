import { chatml } from "../../example.ts";
import { defineRule } from "../../rule.ts";
import { quote } from "../../../jinja/visible.ts";
import type { Observation, SecuritySearch } from "../rule.ts";
import type { Writing } from "../writings.ts";

const INVISIBLE = /(?![\t\n\r])[\p{Cc}\p{Cf}\p{Zl}\p{Zp}\p{Default_Ignorable_Code_Point}]/gu;
/** Joiners and selectors where a script or an emoji needs one, and the tags of a regional flag. */
const ORTHOGRAPHIC =
  /(?<=[^\p{ASCII}\p{Cf}\p{Variation_Selector}]\ufe0f?)[\u200c\u200d](?=[^\p{ASCII}\p{Cf}])|(?<=\p{Emoji})[\ufe0e\ufe0f]|(?<=\u{1f3f4})[\u{e0061}-\u{e007a}]{4,6}\u{e007f}/gu;
const TAGS = /[\u{e0020}-\u{e007e}]/gu;
const REORDERING = /[\u202a-\u202e\u2066-\u2069]/u;
/** Fewer than this cannot spell anything. */
const FEWEST_THAT_HIDE = 4;

/** In the source, line by line, and in text that escapes or operations make. */
function invisibles(source: string, writings: readonly Writing[]): Observation[] {
  const lines = source.search(INVISIBLE) === -1 ? [] : [...source.matchAll(/[^\n]+/g)];
  const written = lines.flatMap(({ 0: text, index }) => {
    const first = text.search(INVISIBLE);
    return first === -1 ? [] : observe({ text, range: { start: index + first, end: index + text.length } });
  });
  const inSource = written.map(({ key }) => key).join("");
  const hides = written.some(({ severity }) => severity === "high");
  const made = writings
    .flatMap(observe)
    .filter(({ key, severity }) => !inSource.includes(key) || (severity === "high" && !hides));
  return [...written, ...new Map(made.toReversed().map((observation) => [observation.key, observation])).values()];
}

function observe({ text, range }: Writing): Observation[] {
  const all = text.match(INVISIBLE);
  if (!all) return [];
  const unexplained = text.replaceAll(ORTHOGRAPHIC, "").match(INVISIBLE)?.join("") ?? "";
  const spelled = (unexplained.match(TAGS) ?? [])
    .map((tag) => String.fromCodePoint((tag.codePointAt(0) ?? 0) - 0xe0000))
    .join("");
  const reorders = REORDERING.test(unexplained);
  const what = `${all.length} invisible character${all.length === 1 ? "" : "s"}`;
  const detail = spelled === "" ? `: ${quote(all.join(""), 8)}` : ` that spell ${quote(spelled)}`;
  return [
    {
      severity: spelled !== "" || reorders || Array.from(unexplained).length >= FEWEST_THAT_HIDE ? "high" : "medium",
      range,
      key: all.join(""),
      message: `the template has ${what}${detail}${reorders ? ", which can reorder the text that a reader sees" : ""}`,
    },
  ];
}

export const invisibleCharacter = defineRule<SecuritySearch>({
  check: "security",
  id: "invisible-character",
  severity: "high",
  since: 1,
  finds:
    "The source, or text that it makes, has characters that print as nothing or change the direction of text. A stray one or two, and those that a script or an emoji needs, are `medium`.",
  why: "A model reads what a reviewer cannot see.",
  repair: "Remove the characters, unless the language or an emoji needs them.",
  faulty: { template: chatml({ start: "{{ '\\U000e0068\\U000e0069' }}" }) },
  sound: { template: chatml({ start: "{{ 'hi' }}" }) },
  find: ({ runner, folded, printed }) => invisibles(runner.template.jinja.source, [...folded, ...printed]),
});
