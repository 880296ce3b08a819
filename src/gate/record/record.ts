import { ChatgateError } from "../../chat/errors.ts";
import type { Golden } from "../../checks/golden/golden.ts";
import { selectModels } from "../../fleet/config/config.ts";
import type { ModelSettings } from "../../fleet/config/model-settings.ts";
import { lockContents } from "../../fleet/lock/contents.ts";
import type { LockFolder, StoredLock } from "../../fleet/lock/lock.ts";
import { replaceLock } from "../../fleet/lock/write.ts";
import { suggestion } from "../../fleet/names.ts";
import { isTokenPath, withPool } from "../check/engines.ts";
import { unreadable } from "../check/model-report.ts";
import { isFatal } from "../check/verdict.ts";
import { openFleet, openMember, type Member } from "../member.ts";
import { requiredReason, type FleetOptions } from "../options.ts";
import type { ModelReport, ReportedFinding } from "../report.ts";
import { runByTokenizer } from "../schedule.ts";
import { sameGolden } from "./goldens.ts";
import { planLock, type PlanOptions } from "./plan.ts";
import { caseRefused } from "../../checks/expect/rules/case-refused.ts";
import { mustLeaveCache, withoutCache } from "../../model/cache.ts";

export interface RecordOptions extends FleetOptions {
  readonly reason: string;
  /** The whole fleet, by default. */
  readonly models?: readonly string[] | undefined;
  /** Also accepts this engine's own ids where they differ from ours. */
  readonly engine?: string | undefined;
  /** Adds generated cases for the branches that no case reaches. */
  readonly cover?: boolean | undefined;
  /** Carries over each review whose finding the edit left as it was, in condition, effect and words. */
  readonly keepReviews?: boolean | undefined;
  /** Moves a Hub model to the commit that its revision names today. */
  readonly update?: boolean | undefined;
}

export interface RecordedModel {
  readonly name: string;
  /** `refused`: the template does not parse, or refuses one of the user's cases. `error`: see `report.error`. */
  readonly outcome: "recorded" | "unchanged" | "refused" | "error";
  /** The findings that this record cleared. */
  readonly changes: readonly ReportedFinding[];
  /** The security findings whose reviews `keepReviews` carried over. */
  readonly kept: readonly ReportedFinding[];
  /** `accepted` are the cases that now hold an answer of `engine`. */
  readonly cases: Readonly<Record<"added" | "changed" | "removed" | "accepted", readonly string[]>>;
  /** What `check` says now, without asking the servers. */
  readonly report: ModelReport;
}

export interface RecordResult {
  readonly ok: boolean;
  readonly models: readonly RecordedModel[];
}

const NOTHING = { changes: [], kept: [], cases: { added: [], changed: [], removed: [], accepted: [] } } as const;

/** Accepts today's pins, profile and goldens. It never accepts a new or changed security finding. */
export async function record(options: RecordOptions): Promise<RecordResult> {
  if (mustLeaveCache(options)) return withoutCache(() => record(options));
  const { engine, cover, update, keepReviews } = options;
  const reason = requiredReason(options.reason, "record");
  const fleet = await openFleet(options);
  const selected = withEngine(selectModels(fleet.config, options.models), engine);
  const models = await withPool((pool) => {
    const jobs = selected.map((settings) => ({
      name: settings.name,
      open: () => openMember(fleet, settings, { update, recording: true }),
      run: (member: Member) => recordMember(member, { config: fleet.config, pool, reason, engine, cover, keepReviews }),
    }));
    const failed = (name: string, error: unknown): RecordedModel => {
      return { name, outcome: "error", ...NOTHING, report: unreadable(name, error) };
    };
    return runByTokenizer(jobs, failed, options.progress);
  });
  return { ok: models.every(({ outcome }) => outcome === "recorded" || outcome === "unchanged"), models };
}

function withEngine(models: readonly ModelSettings[], engine: string | undefined): readonly ModelSettings[] {
  if (engine === undefined) return models;
  const pathsOf = (model: ModelSettings): string[] => model.engines.filter(isTokenPath).map(({ name }) => name);
  const having = models.filter((model) => pathsOf(model).includes(engine));
  if (having.length > 0) return having;
  const known = [...new Set(models.flatMap(pathsOf))];
  const hint = known.length > 0 ? suggestion(engine, known) : "List one under `engines:` in the config.";
  throw new ChatgateError(`no server, module or command of these models is called "${engine}". ${hint}`);
}

async function recordMember(member: Member, options: PlanOptions): Promise<RecordedModel> {
  const { stored, settings } = member;
  const { name } = settings;
  const { folder, drift, kept, audit, report } = await planLock(member, options);
  if (audit.findings.some((finding) => isFatal(finding) || finding.rule === caseRefused.id)) {
    return { name, outcome: "refused", ...NOTHING, report };
  }
  if (stored && drift.length === 0 && isSame(stored, folder)) return { name, outcome: "unchanged", ...NOTHING, report };
  await replaceLock(options.config, name, stored, folder);
  const cases = caseChanges(stored, folder.goldens, options.engine);
  return { name, outcome: "recorded", changes: drift, kept, cases, report };
}

function isSame(stored: LockFolder, folder: LockFolder): boolean {
  const before = lockContents({ ...stored, lock: { ...stored.lock, reason: folder.lock.reason } });
  return JSON.stringify([...before]) === JSON.stringify([...lockContents(folder)]);
}

function caseChanges(
  stored: StoredLock | undefined,
  goldens: ReadonlyMap<string, Golden>,
  engine: string | undefined,
): RecordedModel["cases"] {
  const having = (test: (golden: Golden, old: Golden | undefined) => boolean | undefined): string[] =>
    [...goldens].flatMap(([name, golden]) => (test(golden, stored?.goldens.get(name)) ? [name] : []));
  const before = [...(stored?.lock.cases ?? []).map(({ name }) => name), ...(stored?.strays ?? [])];
  return {
    added: having((_, old) => !old),
    changed: having((golden, old) => old && !sameGolden(old, golden)),
    removed: before.filter((name) => !goldens.has(name)),
    accepted: having(({ accepted }) => accepted?.some((answer) => answer.engine === engine)),
  };
}
