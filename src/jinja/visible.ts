/** Controls, and characters that print as nothing or change the direction of the text around them. */
const UNSEEN = /[\p{Cc}\p{Cf}\p{Cs}\p{Zl}\p{Zp}\p{Default_Ignorable_Code_Point}]/gu;
const ODD_SPACE = /(?! )\p{Zs}/gu;

const SHORT_ESCAPES: Readonly<Record<string, string>> = { "\n": "\\n", "\r": "\\r", "\t": "\\t" };

function escapeCharacter(character: string): string {
  const hex = (character.codePointAt(0) ?? 0).toString(16);
  return SHORT_ESCAPES[character] ?? (hex.length > 4 ? `\\u{${hex}}` : `\\u${hex.padStart(4, "0")}`);
}

/** Untrusted text, safe to print: line feeds stay, and everything else that a reader cannot see is escaped. */
export function visible(text: string): string {
  return text.replaceAll(UNSEEN, (character) => (character === "\n" ? character : escapeCharacter(character)));
}

/** A quoted excerpt on one line, with its whitespace visible. */
export function quote(text: string, maxLength = 80): string {
  const characters = Array.from(text.slice(0, 2 * maxLength + 2));
  const shown = characters
    .slice(0, maxLength)
    .join("")
    .replaceAll(/["\\]/g, "\\$&")
    .replaceAll(UNSEEN, escapeCharacter)
    .replaceAll(ODD_SPACE, escapeCharacter);
  return `"${shown}${characters.length > maxLength ? "…" : ""}"`;
}

/** JSON text with the same value, in which what a reader cannot see is written in JSON's own escapes. */
export function visibleJson(json: string): string {
  return json.replaceAll(UNSEEN, (found) => (found === "\n" ? found : found.split("").map(escapeCharacter).join("")));
}
