// Untrusted text in GitHub-flavoured Markdown.
import { visible } from "../jinja/visible.ts";
import { clipped, oneLine, withoutCommands } from "./wording.ts";

const LONGEST_SENTENCE = 600;
const LONGEST_BLOCK = 3000;

/** A quotation counts as one word, so that the spaces in it survive. */
const WORD = /(?:"(?:[^"\\]|\\.)*"|`[^`]*`|\S)+/g;
/** Links, mentions, emoji and maths are found after backslash escapes are removed: only a code span stops them. */
const ACTIVE = /["`@<>*_~\\|&$#]|:\S|www\./i;

function fenceFor(text: string, shortest: number): string {
  const longest = (text.match(/`+/g) ?? []).reduce((length, run) => Math.max(length, run.length), 0);
  return "`".repeat(Math.max(shortest, longest + 1));
}

export function code(text: string): string {
  const shown = withoutCommands(oneLine(clipped(text, LONGEST_SENTENCE))) || " ";
  const fence = fenceFor(shown, 1);
  const padding = /^[` ]|[` ]$/.test(shown) ? " " : "";
  return `${fence}${padding}${shown}${padding}${fence}`;
}

/** A pipe ends a table cell even inside a code span, and parsers disagree on how to escape one there. */
export function cellCode(text: string): string {
  return code(text.replaceAll("|", "\\u007c"));
}

/** A sentence. It must follow something on its line, or a leading `-` or `1.` would start a list. */
export function prose(text: string): string {
  return oneLine(clipped(text, LONGEST_SENTENCE)).replaceAll(WORD, (word) => {
    const [, opening = "", core = "", closing = ""] = /^(\(?)(.*?)(\)?[.,;:]?)$/.exec(word) ?? [];
    if (!ACTIVE.test(core)) return word.replaceAll(/[[\]]/g, "\\$&");
    return opening + code(/^`([^`]+)`$/.exec(core)?.[1] ?? core) + closing;
  });
}

export function codeBlock(text: string, language = "text"): string {
  const shown = withoutCommands(visible(clipped(text.replace(/\n$/, ""), LONGEST_BLOCK)));
  const fence = fenceFor(shown, 3);
  return `${fence}${language}\n${shown}\n${fence}`;
}

/** `summary` is our own text. */
export function folded(summary: string, blocks: readonly string[]): string[] {
  return blocks.length === 0 ? [] : [`<details><summary>${summary}</summary>\n\n${blocks.join("\n\n")}\n\n</details>`];
}

/** `items` are Markdown. */
export function list(items: readonly string[], limit = Infinity): string[] {
  const shown = [...items.slice(0, limit), ...(items.length > limit ? [`and ${items.length - limit} more`] : [])];
  return shown.length === 0 ? [] : [shown.map((item) => `- ${item}`).join("\n")];
}

/** A pull-request comment may have 65,536 characters; a step summary may have more. */
const LONGEST_DOCUMENT = 65_000;

/** All of `opening`, then as many whole `sections` as fit. */
export function document(opening: readonly string[], sections: readonly string[]): string {
  let text = opening.join("\n\n");
  for (const [index, section] of sections.entries()) {
    if (text.length + section.length > LONGEST_DOCUMENT) {
      const rest = `${sections.length - index} of ${sections.length} entries did not fit here.`;
      return `${text}\n\n**${rest}** The text, JSON and HTML reports have them all.\n`;
    }
    text += `\n\n${section}`;
  }
  return `${text}\n`;
}
