// Texts made from a regular expression, so that a step is tried on the very words that it waits for.
import { toOnigurumaAst } from "oniguruma-parser";
import type { CharacterClassElementNode, Node } from "oniguruma-parser/parser";

export interface Sample {
  /** With what the pattern looks for around its match. */
  readonly text: string;
  readonly matched: string;
}

const MOST_SAMPLES = 500;
const LONGEST_SAMPLE = 2000;
/** One of each kind that a character set may ask for. */
const CHARACTERS = [..."eE7 \n.-$éя中ب\u0301\u0007\u200B"];
const SETS: Readonly<Record<string, RegExp>> = {
  digit: /\p{Nd}/u,
  hex: /[\da-f]/i,
  newline: /\n/,
  space: /\s/,
  word: /[\p{L}\p{M}\p{N}_]/u,
  blank: /[ \t]/,
  cntrl: /\p{Cc}/u,
  punct: /\p{P}/u,
};

const literal = (text: string): Sample => ({ text, matched: text });
const NOTHING = literal("");

/** Each alternative and each kind of character is in at least one. Throws for a pattern that cannot be read. */
export function patternSamples(pattern: string): Sample[] {
  return samplesOf(toOnigurumaAst(pattern));
}

function samplesOf(node: Node): Sample[] {
  switch (node.type) {
    case "Regex":
    case "Group":
    case "CapturingGroup":
      return node.body.flatMap(samplesOf).slice(0, MOST_SAMPLES);
    case "Alternative":
      return inSequence(node.body.map(samplesOf));
    case "LookaroundAssertion": {
      const sought = node.body.flatMap(samplesOf).map(({ text }) => ({ text, matched: "" }));
      return node.negate || node.kind === "lookahead" ? [NOTHING, ...sought] : sought;
    }
    case "Quantifier": {
      const times = (text: string): string => {
        const fitting = Math.ceil(LONGEST_SAMPLE / Math.max(1, text.length));
        return text.repeat(Math.min(Math.max(1, node.min), fitting));
      };
      return samplesOf(node.body).map(({ text, matched }) => ({ text: times(text), matched: times(matched) }));
    }
    case "Character":
    case "CharacterClass":
    case "CharacterClassRange":
    case "CharacterSet": {
      const members = [...new Set([...writtenIn(node), ...CHARACTERS])].filter((each) => holds(node, each));
      return (members.length > 0 ? members : ["e"]).slice(0, MOST_SAMPLES).map(literal);
    }
    case "AbsenceFunction":
    case "Backreference":
    case "Subroutine":
      return [literal("e")];
    case "Assertion":
    case "Directive":
    case "Flags":
    case "NamedCallout":
      return [NOTHING];
  }
}

function inSequence(parts: readonly Sample[][]): Sample[] {
  const count = parts.reduce((most, { length }) => Math.max(most, length), 1);
  return Array.from({ length: count }, (_, index) => {
    const chosen = parts.map((options) => options[index % options.length] ?? NOTHING);
    return { text: chosen.map(({ text }) => text).join(""), matched: chosen.map(({ matched }) => matched).join("") };
  });
}

function writtenIn(node: CharacterClassElementNode): string[] {
  if (node.type === "Character") return [String.fromCodePoint(node.value).toWellFormed()];
  if (node.type === "CharacterClassRange") return [node.min, node.max].flatMap(writtenIn);
  return node.type === "CharacterClass" ? node.body.flatMap(writtenIn) : [];
}

function holds(node: CharacterClassElementNode, character: string): boolean {
  const code = character.codePointAt(0) ?? 0;
  if (node.type === "Character") return node.value === code;
  if (node.type === "CharacterClassRange") return node.min.value <= code && code <= node.max.value;
  if (node.type === "CharacterSet") return setOf(node.value ?? node.kind).test(character) !== Boolean(node.negate);
  const answers = node.body.map((element) => holds(element, character));
  return (node.kind === "union" ? answers.includes(true) : !answers.includes(false)) !== node.negate;
}

/** A set that JavaScript has no name for may hold anything. */
function setOf(name: string): RegExp {
  try {
    return SETS[name.toLowerCase()] ?? new RegExp(`\\p{${name}}`, "u");
  } catch {
    return /[^]/;
  }
}
