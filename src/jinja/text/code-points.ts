// Python counts code points where JavaScript counts UTF-16 units.
import { COST, reserveItems, spend } from "../budget.ts";
import { scan, slice, type Str } from "./str.ts";

const HIGH_SURROGATE = /[\ud800-\udbff]/;

const widthAt = (text: string, offset: number): number => ((text.codePointAt(offset) ?? 0) > 0xffff ? 2 : 1);

function hasPairs(text: string): boolean {
  const found = HIGH_SURROGATE.test(text);
  if (found) spend(text.length * COST.character);
  return found;
}

export function countCodePoints(str: Str): number {
  const text = scan(str);
  if (!hasPairs(text)) return text.length;
  let count = 0;
  for (let offset = 0; offset < text.length; offset += widthAt(text, offset)) count++;
  return count;
}

/** The UTF-16 offset of a code point, or the length if there are fewer. */
export function offsetOf(str: Str, index: number): number {
  const text = scan(str);
  if (!hasPairs(text)) return Math.min(index, text.length);
  let offset = 0;
  for (let count = 0; count < index && offset < text.length; count++) offset += widthAt(text, offset);
  return offset;
}

export function sliceCodePoints(str: Str, start: number, end: number): Str {
  return slice(str, offsetOf(str, start), offsetOf(str, end));
}

export function characters(str: Str): Str[] {
  const text = scan(str);
  reserveItems(text.length);
  const result: Str[] = [];
  for (let offset = 0; offset < text.length;) result.push(slice(str, offset, (offset += widthAt(text, offset))));
  return result;
}

export function compareCodePoints(left: string, right: string): number {
  const shared = Math.min(left.length, right.length);
  let offset = 0;
  while (offset < shared && left.charCodeAt(offset) === right.charCodeAt(offset)) offset++;
  return (left.codePointAt(offset) ?? -1) - (right.codePointAt(offset) ?? -1);
}
