import type { Token } from "../../../jinja/syntax/lexer.ts";
import { ALL, HUGGINGFACE, LLAMA, MINIJINJA, OTHER_PROMPT, type Hazard, type PortabilitySearch } from "../rule.ts";
import { defineRule } from "../../rule.ts";

function escapeTargets(letter: string): Hazard["targets"] {
  if ("ntrbf\\'\"".includes(letter)) return [];
  if (letter === "v") return [MINIJINJA];
  if (letter === "u" || letter === "x") return [LLAMA];
  return /[aUN/\n]|[^ -~]/u.test(letter) ? ALL : [HUGGINGFACE, LLAMA];
}

function inString({ text }: Token): Hazard | false {
  const escapes = Array.from(text.matchAll(/\\(.)/gsu), ([, letter = ""]) => letter);
  const letter = escapes.find((each) => escapeTargets(each).length > 0);
  return (
    letter !== undefined && {
      targets: ALL.filter((target) => escapes.some((each) => escapeTargets(each).includes(target))),
      problem: `the escape \\${letter === "\n" ? " before a line break" : letter} is refused or misread`,
      rewrite: "Write the character itself, or double the backslash if it is meant.",
    }
  );
}

function refused(what: string, rewrite: string, targets: Hazard["targets"] = [HUGGINGFACE, LLAMA]): Hazard {
  return { targets, problem: `${what} does not parse`, rewrite };
}

/** The lexer gives no token for a comment or a raw tag, so they are what lies between two tokens. */
function rawTag(token: Token, previous: Token | undefined, source: string): Hazard | false {
  const from = previous?.end ?? 0;
  const between = source.slice(from, token.start).replaceAll(/\{#.*?#\}/gs, (comment) => " ".repeat(comment.length));
  const tag = /\{%[-+]?\s*raw/.exec(between);
  const at = tag && { start: from + tag.index, end: from + tag.index + tag[0].length };
  return at !== null && { ...refused('the "raw" tag', "Print the text as a string: `{{ '{{' }}`."), at };
}

function inCode(token: Token, previous: Token | undefined, source: string): Hazard | false {
  const { type, text } = token;
  if (type === "string") return inString(token);
  if (type === "integer" || type === "float") {
    return /[^\d.]/.test(text) && refused("a number that is not plain digits", "Write it in plain digits.");
  }
  if (type === "name") {
    if (text === "print" && previous?.text === "{%") return refused('the "print" tag', "Write `{{ x }}`.", ALL);
    return /\W/.test(text) && refused("a name that is not ASCII", "Rename it.");
  }
  if (type !== "delimiter") return false;
  if (previous?.type === "operator" && previous.text === ":")
    return refused('a ":" at the end of a tag', "Drop it.", ALL);
  const hasPlus = source.slice(token.start, token.end).includes("+");
  return hasPlus && refused('"+" for keeping whitespace', "Print the whitespace as a string: `{{ '\\n' }}`.");
}

export const spelling = defineRule<PortabilitySearch>({
  check: "portability",
  id: "spelling",
  severity: "medium",
  since: 1,
  finds: "A spelling that another engine does not parse: `raw`, `{%+`, `1e3`, an unusual escape.",
  why: OTHER_PROMPT,
  repair: "Use the plainer spelling that the finding names.",
  faulty: { template: "{{ 1_000 }}" },
  sound: { template: "{{ 1000 }}" },
  inToken: (token, { source, previous }) => rawTag(token, previous, source) || inCode(token, previous, source),
});
