// `strftime` as the GNU C library has it in the C locale, for a time with no zone.
import { COST, spend } from "../budget.ts";
import { unsupported } from "../errors.ts";

const DAYS = "Sunday Monday Tuesday Wednesday Thursday Friday Saturday".split(" ");
const MONTHS = "January February March April May June July August September October November December".split(" ");
const DAY = 86_400_000;

const COMPOSITES: Readonly<Record<string, string>> = {
  c: "%a %b %e %H:%M:%S %Y",
  D: "%m/%d/%y",
  x: "%m/%d/%y",
  F: "%Y-%m-%d",
  T: "%H:%M:%S",
  X: "%H:%M:%S",
  R: "%H:%M",
  r: "%I:%M:%S %p",
};

type Printed = string | readonly [value: number, width: number, fill?: string];

const utcDay = (now: Date, shift = 0): Date =>
  new Date(Date.UTC(now.getFullYear(), now.getMonth(), now.getDate() + shift));
const daysIntoYear = (day: Date): number => (day.getTime() - Date.UTC(day.getUTCFullYear(), 0, 1)) / DAY;
const sinceMonday = (now: Date): number => (now.getDay() + 6) % 7;
const weekOf = (now: Date, weekday: number): number => Math.floor((daysIntoYear(utcDay(now)) + 7 - weekday) / 7);
/** An ISO week belongs to the year of its Thursday. */
const thursday = (now: Date): Date => utcDay(now, 3 - sinceMonday(now));
const shortMonth = (now: Date) => MONTHS[now.getMonth()]?.slice(0, 3);

const FIELDS: Readonly<Record<string, (now: Date) => Printed | undefined>> = {
  A: (now) => DAYS[now.getDay()],
  a: (now) => DAYS[now.getDay()]?.slice(0, 3),
  B: (now) => MONTHS[now.getMonth()],
  b: shortMonth,
  h: shortMonth,
  p: (now) => (now.getHours() < 12 ? "AM" : "PM"),
  P: (now) => (now.getHours() < 12 ? "am" : "pm"),
  Y: (now) => [now.getFullYear(), 1],
  y: (now) => [now.getFullYear() % 100, 2],
  C: (now) => [Math.floor(now.getFullYear() / 100), 2],
  G: (now) => [thursday(now).getUTCFullYear(), 1],
  g: (now) => [thursday(now).getUTCFullYear() % 100, 2],
  m: (now) => [now.getMonth() + 1, 2],
  d: (now) => [now.getDate(), 2],
  e: (now) => [now.getDate(), 2, " "],
  j: (now) => [daysIntoYear(utcDay(now)) + 1, 3],
  w: (now) => [now.getDay(), 1],
  u: (now) => [sinceMonday(now) + 1, 1],
  U: (now) => [weekOf(now, now.getDay()), 2],
  W: (now) => [weekOf(now, sinceMonday(now)), 2],
  V: (now) => [Math.floor(daysIntoYear(thursday(now)) / 7) + 1, 2],
  H: (now) => [now.getHours(), 2],
  k: (now) => [now.getHours(), 2, " "],
  I: (now) => [now.getHours() % 12 || 12, 2],
  l: (now) => [now.getHours() % 12 || 12, 2, " "],
  M: (now) => [now.getMinutes(), 2],
  S: (now) => [now.getSeconds(), 2],
  s: (now) => [Math.floor(now.getTime() / 1000), 1],
  z: () => "",
  Z: () => "",
  n: () => "\n",
  t: () => "\t",
  "%": () => "%",
};

const FILLS: Readonly<Record<string, string>> = { "-": "", _: " ", "0": "0" };

function expand(flag: string, letter: string, now: Date): string {
  spend(2 * COST.structure);
  if (flag === "" && letter === "f") return String(now.getMilliseconds() * 1000).padStart(6, "0");
  if (flag === "" && letter === "") return "%";
  const composite = COMPOSITES[letter];
  const field =
    (composite ? strftime(composite, now) : FIELDS[letter]?.(now)) ??
    unsupported(`the date directive "%${flag}${letter}"`);
  if (typeof field === "string") return flag === "^" && letter !== "P" ? field.toUpperCase() : field;
  return String(field[0]).padStart(field[1], (flag === "" ? undefined : FILLS[flag]) ?? field[2] ?? "0");
}

export function strftime(format: string, now: Date): string {
  if (format.includes("\0")) unsupported("a NUL in a date format");
  let text = "";
  let done = 0;
  for (let at = format.indexOf("%"); at !== -1; at = format.indexOf("%", done)) {
    const next = format.charAt(at + 1);
    const flag = "-_0^".includes(next) ? next : "";
    text += format.slice(done, at) + expand(flag, format.charAt(at + 1 + flag.length), now);
    done = at + 2 + flag.length;
  }
  return text + format.slice(done);
}
