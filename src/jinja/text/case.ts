// Python's changes of case, where they go beyond JavaScript's upper and lower.
import { COST, spend } from "../budget.ts";
import { rewrite, type Str } from "./str.ts";

const GEORGIAN = /[\u10d0-\u10ff]/;
const CHEROKEE = /\p{Script=Cherokee}/u;
/** Letters with a title case of their own: the Latin digraphs and Greek with a subscript iota. */
const TITLE_LETTERS: ReadonlyMap<string, string> = new Map(
  Array.from("ǅǈǋǲᾈᾉᾊᾋᾌᾍᾎᾏᾘᾙᾚᾛᾜᾝᾞᾟᾨᾩᾪᾫᾬᾭᾮᾯᾼῌῼ", (letter) => [letter.toLowerCase(), letter]),
);

export const upper = (str: Str): Str => rewrite(str, (text) => text.toUpperCase());
export const lower = (str: Str): Str => rewrite(str, (text) => text.toLowerCase());

function titleOf(character: string): string {
  if (GEORGIAN.test(character)) return character;
  const own = TITLE_LETTERS.get(character.toLowerCase());
  if (own) return own;
  const capitals = character.toUpperCase();
  if (character === "ŉ") return capitals;
  const [first = "", ...rest] = capitals;
  return first + rest.join("").replace(/Ι$/, "\u0345").toLowerCase();
}

/** `change` also gets the character's lower case, which for a sigma depends on its neighbours. */
function byCharacter(str: Str, change: (character: string, lowered: string, previous: string) => string): Str {
  return rewrite(str, (text) => {
    spend(text.length * 2 * COST.object);
    const lowered = text.toLowerCase();
    let [result, previous, offset] = ["", "", 0];
    for (const character of text) {
      result += change(character, lowered.slice(offset, (offset += character.toLowerCase().length)), previous);
      previous = character;
    }
    return result;
  });
}

export function capitalize(str: Str): Str {
  return rewrite(str, (text) => {
    const [first = ""] = text;
    return titleOf(first) + text.toLowerCase().slice(first.toLowerCase().length);
  });
}

export function title(str: Str): Str {
  return byCharacter(str, (character, lowered, previous) =>
    /\p{Cased}/u.test(previous) ? lowered : titleOf(character),
  );
}

export function swapCase(str: Str): Str {
  return byCharacter(str, (character, lowered) => {
    if (/\p{Uppercase}/u.test(character)) return lowered;
    return /\p{Lowercase}/u.test(character) ? character.toUpperCase() : character;
  });
}

export function caseFold(str: Str): Str {
  return byCharacter(str, (character) => {
    if (CHEROKEE.test(character)) return character.toUpperCase();
    return character === "ı" ? character : character.toLowerCase().toUpperCase().toLowerCase();
  });
}

export function isLower(text: string): boolean {
  return /\p{Lowercase}/u.test(text) && !/[\p{Uppercase}\p{Lt}]/u.test(text);
}

export function isUpper(text: string): boolean {
  return /\p{Uppercase}/u.test(text) && !/[\p{Lowercase}\p{Lt}]/u.test(text);
}

export function isTitle(text: string): boolean {
  return /\p{Cased}/u.test(text) && !/\p{Cased}[\p{Uppercase}\p{Lt}]|(?<!\p{Cased})\p{Lowercase}/u.test(text);
}
