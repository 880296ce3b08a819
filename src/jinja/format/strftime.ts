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

type Field = string | readonly [value: number, width: number, fill?: string];

function fieldsOf(now: Date): Readonly<Record<string, Field | undefined>> {
  const [year, month, day, weekday, hour] = [
    now.getFullYear(),
    now.getMonth(),
    now.getDate(),
    now.getDay(),
    now.getHours(),
  ];
  const dayOfYear = (time: number) => (time - Date.UTC(new Date(time).getUTCFullYear(), 0, 1)) / DAY;
  const yearDay = dayOfYear(Date.UTC(year, month, day));
  const sinceMonday = (weekday + 6) % 7;
  // An ISO week belongs to the year of its Thursday.
  const thursday = Date.UTC(year, month, day - sinceMonday + 3);
  const isoYear = new Date(thursday).getUTCFullYear();
  return {
    A: DAYS[weekday],
    a: DAYS[weekday]?.slice(0, 3),
    B: MONTHS[month],
    b: MONTHS[month]?.slice(0, 3),
    h: MONTHS[month]?.slice(0, 3),
    p: hour < 12 ? "AM" : "PM",
    P: hour < 12 ? "am" : "pm",
    Y: [year, 1],
    y: [year % 100, 2],
    C: [Math.floor(year / 100), 2],
    G: [isoYear, 1],
    g: [isoYear % 100, 2],
    m: [month + 1, 2],
    d: [day, 2],
    e: [day, 2, " "],
    j: [yearDay + 1, 3],
    w: [weekday, 1],
    u: [sinceMonday + 1, 1],
    U: [Math.floor((yearDay + 7 - weekday) / 7), 2],
    W: [Math.floor((yearDay + 7 - sinceMonday) / 7), 2],
    V: [Math.floor(dayOfYear(thursday) / 7) + 1, 2],
    H: [hour, 2],
    k: [hour, 2, " "],
    I: [hour % 12 || 12, 2],
    l: [hour % 12 || 12, 2, " "],
    M: [now.getMinutes(), 2],
    S: [now.getSeconds(), 2],
    s: [Math.floor(now.getTime() / 1000), 1],
    z: "",
    Z: "",
    n: "\n",
    t: "\t",
    "%": "%",
  };
}

const FILLS: Readonly<Record<string, string>> = { "-": "", _: " ", "0": "0" };

export function strftime(format: string, now: Date): string {
  spend(8 * COST.structure);
  if (format.includes("\0")) unsupported("a NUL in a date format");
  const fields = fieldsOf(now);
  const expand = (text: string): string =>
    text.replaceAll(/%([-_0^]?)(.?)/gs, (directive, flag: string, letter: string) => {
      spend(COST.structure);
      if (directive === "%f") return String(now.getMilliseconds() * 1000).padStart(6, "0");
      if (directive === "%") return directive;
      const composite = COMPOSITES[letter];
      const field =
        (composite ? expand(composite) : fields[letter]) ?? unsupported(`the date directive "${directive}"`);
      if (typeof field === "string") return flag === "^" && letter !== "P" ? field.toUpperCase() : field;
      const [value, width, fill = "0"] = field;
      return String(value).padStart(width, FILLS[flag] ?? fill);
    });
  return expand(format);
}
