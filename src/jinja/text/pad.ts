import { countCodePoints } from "./code-points.ts";
import { concat, enclose, plain, repeat, slice, type Str } from "./str.ts";

/** `align` is as in a format specification: where the text goes. */
export function pad(str: Str, width: number, align: string, fill: Str = " "): Str {
  const room = width - countCodePoints(str);
  if (room <= 0) return str;
  const before = align === "^" ? Math.floor(room / 2) : align === "<" ? 0 : room;
  return enclose(repeat(fill, before), str, repeat(fill, room - before));
}

/** Unlike `^`, `str.center` puts an odd character on the left when the width is odd. */
export function center(str: Str, width: number, fill: Str = " "): Str {
  const room = width - countCodePoints(str);
  return pad(room > 0 && room % 2 === 1 && width % 2 === 1 ? concat(fill, str) : str, width, "^", fill);
}

export function zeroFill(str: Str, width: number): Str {
  const sign = /^[-+]/.test(plain(str)) ? 1 : 0;
  return concat(slice(str, 0, sign), pad(slice(str, sign), width - sign, ">", "0"));
}
