import { ChatgateError } from "../../chat/errors.ts";
import { provenanceFinding } from "../../checks/provenance/check.ts";
import type { EnginePool } from "../../engines/pool.ts";
import { selectModels, type Config } from "../../fleet/config/config.ts";
import { relativePath, shownPath } from "../../fleet/files.ts";
import { LOCK_FILE, lockedNames } from "../../fleet/lock/layout.ts";
import { auditMember } from "./run-checks.ts";
import { withPool } from "./engines.ts";
import { evidenceOf } from "./evidence.ts";
import { bareReport, modelReport, reportedFinding, unreadable } from "./model-report.ts";
import { judgeForScan } from "./verdict.ts";
import { openFleet, openMember, withServer, type Member } from "../member.ts";
import type { FleetOptions } from "../options.ts";
import type { ModelReport, Report } from "../report.ts";
import { runByTokenizer } from "../schedule.ts";
import { lockOrphaned } from "../../checks/provenance/rules/lock-orphaned.ts";
import type { ServerOptions } from "../../servers/serve.ts";
import { mustLeaveCache, withoutCache } from "../../model/cache.ts";
import { withPurposes, type PurposeOptions } from "../purposes.ts";
import { join } from "node:path";

export interface CheckOptions extends FleetOptions, ServerOptions, PurposeOptions {
  /** The whole fleet, by default. */
  readonly models?: readonly string[] | undefined;
  /** Checks part `index` of `count`, counting from 1. */
  readonly shard?: { readonly index: number; readonly count: number } | undefined;
  /** Adds each model's sources and explained prompts to the report. */
  readonly evidence?: boolean | undefined;
}

/** The gate. It changes no file of the fleet, and throws a `ChatgateError` only if no model can be checked. */
export async function check(options: CheckOptions = {}): Promise<Report> {
  if (mustLeaveCache(options)) return withoutCache(() => check(options));
  const { index, count } = options.shard ?? { index: 1, count: 1 };
  if (![index, count].every(Number.isInteger) || index < 1 || index > count) {
    throw new ChatgateError(`there is no shard ${index}/${count}; shards count from 1, as in 1/4`);
  }
  const fleet = await openFleet(options);
  const { config } = fleet;
  const selected = selectModels(config, options.models)
    .filter((_, position) => position % count === index - 1)
    .map((settings) => withPurposes(withServer(settings, options), options));

  const models = await withPool((pool) => {
    const jobs = selected.map((settings) => ({
      name: settings.name,
      open: () => openMember(fleet, settings),
      run: (member: Member) => checkMember(config, pool, member, options.evidence),
    }));
    return runByTokenizer(jobs, unreadable, options.progress);
  });
  if (!options.models?.length && index === 1) models.push(...(await orphanedLocks(config)));
  return { version: 1, command: "check", ok: models.every(({ ok }) => ok), config: relativePath(config.file), models };
}

async function checkMember(config: Config, pool: EnginePool, member: Member, evidence = false): Promise<ModelReport> {
  const { settings, subject } = member;
  const audit = await auditMember(member, { config, pool, engines: settings.engines });
  const report = modelReport(settings.name, subject, audit);
  return evidence
    ? { ...report, evidence: await evidenceOf(subject, audit.analysis, report.findings, member) }
    : report;
}

async function orphanedLocks({ folder, models }: Config): Promise<ModelReport[]> {
  const names = (await lockedNames(folder)).filter((name) => !models.some((model) => model.name === name));
  return names.map((name) => {
    const message = "the model has a lock but no entry in the config, so nothing checks it";
    const finding = provenanceFinding(lockOrphaned, "lock", message, join(folder, name, LOCK_FILE));
    const repair = `Put the entry back, or retire the model by deleting ${shownPath(join(folder, name))}/.`;
    return bareReport(name, {
      findings: judgeForScan([{ ...finding, repair }]).map((each) => reportedFinding(each, [])),
    });
  });
}
