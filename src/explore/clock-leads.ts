import type { Decision } from "./decisions.ts";
import { Taint } from "./flow/taint.ts";
import { clockOf } from "../conversation/clock.ts";
import { numbersIn, stringsIn } from "./values.ts";
import type { Aim, Move } from "./lead.ts";
import type { Run } from "./runner.ts";

/** Year, month from 1, day, hour, minute and second, in local time. */
type Moment = readonly number[];

const MOST_CONSTANTS = 6;
const DIRECTIVES: Readonly<Record<string, readonly [field: number, digits: number]>> = {
  Y: [0, 4],
  y: [0, 2],
  m: [1, 2],
  d: [2, 2],
  e: [2, 2],
  H: [3, 2],
  I: [3, 2],
  M: [4, 2],
  S: [5, 2],
};

const upTo = (count: number): number[] => Array.from({ length: count }, (_, index) => index + 1);

export function clockLeads(decision: Decision, run: Run): Aim[] {
  if (!(decision.taint & Taint.clock)) return [];
  const operands = (run.sightings.get(decision) ?? []).flatMap((sighting) => sighting.operands);
  const constants = [...new Set(operands.flatMap((each) => [...stringsIn(each), ...numbersIn(each).map(String)]))];
  const moves = function* (): Iterable<Move> {
    for (const moment of moments(run, constants.slice(0, MOST_CONSTANTS))) yield* clockMove(run, moment);
  };
  // A result that is not a yes or a no changes with any date, so a late one is tried as well.
  const late = decision.node.type === "Compare" ? [] : [{ key: "late", moves: () => clockMove(run, LATE) }];
  return [{ key: `clock ${constants.join()}`, moves }, ...late];
}

export const LATE: Moment = [2099, 12, 31, 23, 59, 59];

function momentOf(date: Date): Moment {
  return [
    date.getFullYear(),
    date.getMonth() + 1,
    date.getDate(),
    date.getHours(),
    date.getMinutes(),
    date.getSeconds(),
  ];
}

/** Worked out in UTC, where no hour is skipped, so that it is the same text in every time zone. */
function spelled([year = 0, month = 1, day = 1, hour = 0, minute = 0, second = 0]: Moment): string | undefined {
  const date = new Date(Date.UTC(year, month - 1, day, hour, minute, second));
  return year >= 1971 && date.getUTCFullYear() <= 9999 ? date.toISOString().slice(0, 19) : undefined;
}

export function clockMove({ trial }: Run, moment: Moment): Move[] {
  const now = spelled(moment);
  if (now === undefined) return [];
  const before = `the date is ${spelled(momentOf(clockOf(trial)))}`;
  return [{ trial: { ...trial, now }, source: "clock", after: `the date is ${now}`, before }];
}

function* moments({ trial, clockFormats }: Run, constants: string[]): Iterable<Moment> {
  const present = momentOf(clockOf(trial));
  const shifted = (moment: Moment, field: number, by: number): Moment => moment.with(field, (moment[field] ?? 0) + by);
  const named = constants.flatMap((constant) => [...clockFormats].flatMap((format) => read(constant, format, present)));
  for (const { moment, field } of named) yield* [0, 1, -1].map((by) => shifted(moment, field, by));
  // Names of days and months, and what has to hold together with an earlier decision, are found by trying.
  for (const [field, count] of [
    [2, 7],
    [1, 14],
    [3, 23],
    [0, 12],
  ] as const) {
    yield* upTo(count).map((by) => shifted(present, field, by));
  }
  for (const { moment } of named) yield* upTo(14).map((by) => shifted(moment, 1, by));
  yield* [LATE, shifted(present, 0, -10)];
  yield* upTo(366).map((by) => shifted(present, 2, by));
}

/** The moments that `constant` may name, whether it is all of what `format` prints or a part. */
function read(constant: string, format: string, present: Moment): { moment: Moment; field: number }[] {
  if (format.includes("%s") && /^\d{9,11}$/.test(constant)) {
    return [{ moment: new Date(Number(constant) * 1000).toISOString().split(/\D/, 6).map(Number), field: 2 }];
  }
  const expanded = format
    .replaceAll("%F", "%Y%m%d")
    .replaceAll("%T", "%H%M%S")
    .replaceAll("%R", "%H%M")
    .replaceAll("%D", "%m%d%y");
  const directives = [...expanded.matchAll(/%-?(\w)/g)]
    .map(([, letter = ""]) => DIRECTIVES[letter])
    .filter((each) => each !== undefined);
  const width = directives.reduce((sum, [, digits]) => sum + digits, 0);
  // As a number, 04-01 has lost its first zero.
  const whole = /^\d+$/.test(constant) && constant.length === width - 1 ? `0${constant}` : constant;
  return directives.map((_, first) => {
    let [moment, field, rest] = [present, 0, whole];
    for (const [index, digits] of directives.slice(first)) {
      const match = new RegExp(`\\d{1,${digits}}`).exec(rest);
      if (!match) break;
      rest = rest.slice(match.index + match[0].length);
      [moment, field] = [moment.with(index, Number(match[0]) + (index === 0 && digits === 2 ? 2000 : 0)), index];
    }
    return { moment, field };
  });
}
