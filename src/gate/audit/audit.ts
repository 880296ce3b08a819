import { openFile, rowsOf } from "../../fleet/requests/rows.ts";
import { openNamed, type NamedOptions } from "../open-named.ts";
import { chosenPurposes, type PurposeOptions } from "../purposes.ts";
import type { AuditReport, RowVerdict } from "./report.ts";
import { dataFiles, nameOf, STANDARD_INPUT } from "../../fleet/requests/data-files.ts";
import { shownPath } from "../../fleet/files.ts";
import { LineFile } from "./line-file.ts";
import { assertWritable, casesFolder, saveCase } from "./outputs.ts";
import { Auditor, type AuditorParts, type RowResult } from "./auditor.ts";
import { Findings } from "./findings.ts";
import { remarksOn } from "../check/model-report.ts";
import { UNMARKED_REPLIES } from "../../probe/trained.ts";
import { BulkEncoder } from "../../model/tokenizer/bulk-encoder.ts";
import { sha256 } from "../../model/hash.ts";
import { serverOf } from "../../servers/served-model.ts";
import { NO_SERVER } from "../../servers/names.ts";
import { ChatgateError } from "../../chat/errors.ts";
import { Inspector } from "../../checks/traffic/inspector.ts";
import { Against } from "./against.ts";
import { stringifyJson } from "../../chat/json.ts";
import { LONGEST_PIECE } from "../../model/tokenizer/stretch-encoder.ts";
import { statSync } from "node:fs";

export interface AuditOptions extends NamedOptions, PurposeOptions {
  /** Where the conversation lies in a row of no known shape, such as `payload.history`. */
  readonly path?: string | undefined;
  readonly maxTokens?: number | undefined;
  /** Another model or template, whose changes to the prompts are counted. */
  readonly against?: string | undefined;
  /** Audits every `count`th row, from row `index`. */
  readonly shard?: { readonly index: number; readonly count: number } | undefined;
  /** A file for the verdict on each row. */
  readonly rows?: string | undefined;
  /** A file for the sound rows. */
  readonly keep?: string | undefined;
  /** Writes one row of each problem as a case: into this folder, or with `true` among the fleet's cases. */
  readonly saveCases?: boolean | string | undefined;
  /** Lets the report's examples quote their rows. */
  readonly showText?: boolean | undefined;
  readonly now?: Date | undefined;
}

/** Small enough that most of what a batch allocates dies young. */
const BATCH_ROWS = 64;
/** Files of this size are sure to need the whole vocabulary. */
const MUCH_BYTES = 2 ** 20;

const sizeOf = (files: readonly string[]): number =>
  files.reduce((sum, file) => sum + (file === STANDARD_INPUT ? 0 : statSync(file).size), 0);

/** Runs logged requests or a data set through a model. `files` may name folders, and `-` for standard input. */
export async function audit(
  source: string,
  files: string | readonly string[],
  options: AuditOptions = {},
): Promise<AuditReport> {
  const { maxTokens, shard, saveCases } = options;
  assertOptions(options);
  const passedOver: string[] = [];
  const paths = await dataFiles([files].flat(), (file) => passedOver.push(shownPath(file)));
  assertWritable([options.rows, options.keep], [...paths, source, options.template, options.against]);
  const parts = await openParts(source, sizeOf(paths), options);
  const { inspector, encoder, against, training } = parts;
  const { model } = inspector;
  const [auditor, findings] = [new Auditor(parts), new Findings(options)];
  try {
    await auditFiles(paths, parts, auditor, findings, options);
  } finally {
    await Promise.all([encoder?.close(), against?.close()]);
  }
  const folder = typeof saveCases === "string" ? saveCases : saveCases ? await casesFolder(source, options.config) : "";
  for (const { rule, request } of findings.cases) await saveCase(folder, rule, request);

  const counts = findings.counts(paths, encoder !== undefined);
  const notes = [
    ...remarksOn(model),
    ...findings.assumptions,
    !encoder && "tokens are not counted, and control tokens are told by their spelling: there is no tokenizer",
    training && !inspector.marksReplies && UNMARKED_REPLIES,
    passedOver.length > 0 &&
      `not read, for their names: ${passedOver.slice(0, 3).join(", ")}${passedOver.length > 3 ? " and more" : ""}`,
    encoder?.forced === true &&
      `a run of more than ${LONGEST_PIECE} characters was encoded in parts, so its count is approximate`,
    auditor.threads.forgotten > 0 &&
      counts.sessions.continued > 0 &&
      "conversations that were long silent were forgotten; one that went on later counts twice",
    findings.cases.length > 0 && `cases were saved in ${shownPath(folder)}; they hold the rows' text`,
  ];
  return {
    version: 1,
    command: "audit",
    ok: counts.flagged === 0,
    source,
    settings: {
      model: sha256(JSON.stringify([model.files.templates.map(({ pin }) => pin), model.tokenizer?.key])),
      server: serverOf(model)?.name ?? NO_SERVER,
      training,
      maxTokens: maxTokens ?? null,
      ...(shard && { shard }),
    },
    files: paths,
    ...counts,
    ...(options.against !== undefined && {
      against: { source: options.against, changed: findings.changed, causes: findings.changes.list(paths) },
    }),
    notes: notes.filter((note) => note !== false),
  };
}

function assertOptions({ maxTokens, shard }: AuditOptions): void {
  const isCount = (value: number): boolean => Number.isSafeInteger(value) && value > 0;
  if (maxTokens !== undefined && !isCount(maxTokens))
    throw new ChatgateError("--max-tokens must be a whole number above 0");
  if (shard && !(isCount(shard.index) && isCount(shard.count) && shard.index <= shard.count))
    throw new ChatgateError("a shard is I/N, with I from 1 to N");
}

async function openParts(source: string, size: number, options: AuditOptions): Promise<AuditorParts> {
  const { maxTokens, path, now = new Date() } = options;
  const chosen = chosenPurposes(options) ?? [];
  const { model, variables, purposes } = await openNamed(source, options);
  const { tokenizer: access, templates } = model.files;
  if (templates.length === 0) throw new ChatgateError(`${source} has no chat template; name one with --template FILE`);
  if (maxTokens !== undefined && !access.available)
    throw new ChatgateError(`--max-tokens needs ids, but ${access.reason}. Name a model folder with --tokenizer.`);
  const training = (options.for === undefined ? purposes : chosen).includes("training");
  const encoder = model.tokenizer && new BulkEncoder(model.tokenizer, { much: size > MUCH_BYTES });
  const { first, last } = await model.addedIds();
  return {
    inspector: await Inspector.open(model, { variables, training, now }),
    encoder,
    addedIds: first.length + last.length,
    against: options.against === undefined ? undefined : await Against.open(model, options.against, options, now),
    variables,
    training,
    maxTokens,
    path,
  };
}

async function auditFiles(
  files: readonly string[],
  parts: AuditorParts,
  auditor: Auditor,
  findings: Findings,
  options: AuditOptions,
): Promise<void> {
  const { shard: { index, count } = { index: 1, count: 1 }, progress } = options;
  let verdicts: LineFile | undefined;
  let kept: LineFile | undefined;
  const size = sizeOf(files);
  let [read, seen] = [0, 0];
  const take = async (file: string, results: readonly RowResult[]): Promise<void> => {
    for (const result of results) findings.add({ file, row: result.stored.number }, result);
    await verdicts?.write(results.map((result) => JSON.stringify(verdictOn(file, result, parts))));
    await kept?.write(
      results
        .filter(({ faults }) => faults.length === 0)
        .map(({ stored }) => stored.line ?? stringifyJson(stored.read())),
    );
    progress?.({
      label: `${seen} rows read, ${nameOf(file)}`,
      done: read,
      total: Math.max(size, read + 1),
      unit: "bytes",
    });
  };
  try {
    if (options.rows !== undefined) verdicts = await LineFile.open(options.rows);
    if (options.keep !== undefined) kept = await LineFile.open(options.keep);
    for (const file of files) {
      for await (const stored of rowsOf(await openFile(file, (bytes) => (read += bytes)))) {
        const own = stored.filter(() => seen++ % count === index - 1);
        for (let start = 0; start < own.length; start += BATCH_ROWS)
          await take(file, await auditor.push(own.slice(start, start + BATCH_ROWS)));
      }
      await take(file, await auditor.finish());
    }
    if (seen === 0) throw new ChatgateError(`there are no rows in ${files.map(nameOf).join(", ")}`);
    await verdicts?.finish();
    await kept?.finish();
  } finally {
    await Promise.all([verdicts?.close(), kept?.close()]);
  }
}

function verdictOn(
  file: string,
  { stored, lengths, faults, change }: RowResult,
  { encoder, against }: AuditorParts,
): RowVerdict {
  const rules = [...new Set(faults.map(({ rule }) => rule))];
  return {
    file,
    row: stored.number,
    tokens: encoder ? lengths.reduce((sum, tokens) => sum + tokens, 0) : null,
    rules,
    ...(against && { changed: change !== undefined }),
  };
}
