import type { AuditGroup, AuditReport } from "./report.ts";
import { dataFiles, STANDARD_INPUT } from "../../fleet/requests/data-files.ts";
import { ChatgateError } from "../../chat/errors.ts";
import { Groups, Lengths } from "./tally.ts";
import { readJson } from "../../chat/json.ts";
import { readText, shownPath } from "../../fleet/files.ts";
import { append } from "../../jinja/multimap.ts";
import * as z from "zod";

const count = z.int().nonnegative();
const group = z.looseObject({
  message: z.string(),
  rows: count,
  examples: z.array(z.looseObject({ file: z.string(), row: count })),
});
const reportSchema = z.looseObject({
  version: z.literal(1),
  command: z.literal("audit"),
  settings: z.looseObject({ model: z.string() }),
  files: z.array(z.string()),
  rows: count,
  unreadable: count,
  flagged: count,
  tokens: z.looseObject({ total: count, max: count }).nullable(),
  lengths: z.object({ tokens: z.array(count), rows: z.array(count) }),
  shapes: z.record(z.string(), count),
  problems: z.array(group),
  sessions: z.object({
    conversations: count,
    continued: count,
    breaks: count,
    recomputedTokens: count,
    causes: z.array(group),
  }),
  against: z.looseObject({ changed: count, causes: z.array(group) }).optional(),
  notes: z.array(z.string()),
});

const LARGEST_REPORT = 64 * 2 ** 20;
const APPROXIMATE =
  "merged: p50 and p99 are approximate (within 0.5%), and so are the figures on conversations, which parts cut through";

/** Joins the JSON reports of an audit's parts, given as files or as data, into the report of one run. */
export async function mergeAudits(parts: readonly (string | AuditReport)[]): Promise<AuditReport> {
  const reports: AuditReport[] = [];
  for (const part of parts) {
    if (typeof part !== "string") reports.push(part);
    else for (const file of await dataFiles([part])) reports.push(await readReport(file));
  }
  const [first] = reports;
  if (!first) throw new ChatgateError("name the JSON reports to merge");
  assertWhole(reports);
  const files = [...new Set(reports.flatMap((report) => report.files))];
  const sum = (of: (report: AuditReport) => number | undefined): number =>
    reports.reduce((total, report) => total + (of(report) ?? 0), 0);
  const joined = <Group extends AuditGroup>(of: (report: AuditReport) => readonly Group[] | undefined): Group[] => {
    const groups = new Groups<Group>();
    for (const each of reports.flatMap((report) => of(report) ?? [])) groups.add(each, each.examples, each.rows);
    return groups.list(files);
  };
  const lengths = new Lengths();
  for (const { tokens, rows } of reports.map((report) => report.lengths))
    for (const [index, length] of tokens.entries()) lengths.add(length, rows[index]);
  const max = Math.max(...reports.map(({ tokens }) => tokens?.max ?? 0));
  const { p50, p99 } = lengths.summary();
  const { shard: _shard, ...settings } = first.settings;
  const shapes = [...new Set(reports.flatMap((report) => Object.keys(report.shapes)))].toSorted();
  return {
    ...first,
    ok: sum(({ flagged }) => flagged) === 0,
    settings,
    files,
    rows: sum(({ rows }) => rows),
    unreadable: sum(({ unreadable: rows }) => rows),
    flagged: sum(({ flagged }) => flagged),
    tokens: first.tokens && {
      total: sum(({ tokens }) => tokens?.total),
      p50: Math.min(p50, max),
      p99: Math.min(p99, max),
      max,
    },
    lengths: lengths.rounded(),
    shapes: Object.fromEntries(shapes.map((shape) => [shape, sum((report) => report.shapes[shape])])),
    problems: joined(({ problems }) => problems),
    sessions: {
      conversations: sum(({ sessions }) => sessions.conversations),
      continued: sum(({ sessions }) => sessions.continued),
      breaks: sum(({ sessions }) => sessions.breaks),
      recomputedTokens: sum(({ sessions }) => sessions.recomputedTokens),
      causes: joined(({ sessions }) => sessions.causes),
    },
    ...(first.against && {
      against: {
        ...first.against,
        changed: sum(({ against }) => against?.changed),
        causes: joined(({ against }) => against?.causes),
      },
    }),
    notes: [...new Set([...reports.flatMap(({ notes }) => notes), APPROXIMATE])],
  };
}

async function readReport(file: string): Promise<AuditReport> {
  const report = readJson(await readText(file, LARGEST_REPORT));
  if (reportSchema.safeParse(report).success) return report as unknown as AuditReport;
  throw new ChatgateError(`${shownPath(file)} is not a whole report of \`chatgate audit --format json\``);
}

/** A missing part would make a pass of rows that nobody looked at. */
function assertWhole(reports: readonly AuditReport[]): void {
  const asked = reports.map(({ settings, against }) =>
    JSON.stringify([{ ...settings, shard: undefined }, against?.source]),
  );
  if (new Set(asked).size > 1)
    throw new ChatgateError("these reports are of different models or options, so they cannot be merged");
  const whole = reports
    .flatMap(({ settings, files }) => (settings.shard ? [] : files))
    .filter((file) => file !== STANDARD_INPUT);
  const distinct = new Set(reports.map((report) => JSON.stringify(report)));
  if (distinct.size < reports.length && new Set(whole).size < whole.length)
    throw new ChatgateError("one report is given twice");
  const sets = new Map<string, number[]>();
  for (const {
    settings: { shard },
    files,
  } of reports)
    if (shard) append(sets, JSON.stringify([shard.count, files]), shard.index);
  for (const [key, indexes] of sets) {
    const [total, files] = JSON.parse(key) as [number, string[]];
    const twice = files.find((file) => whole.includes(file));
    if (twice !== undefined)
      throw new ChatgateError(`${twice} was audited both whole and in shards; merge only one of the two`);
    for (let index = 1; index <= total; index++) {
      const times = indexes.filter((each) => each === index).length;
      if (times !== 1)
        throw new ChatgateError(
          `shard ${index}/${total} is ${times === 0 ? "missing" : "given twice"}; merge one report of each shard of ${files[0]}, which all must name alike`,
        );
    }
  }
}
