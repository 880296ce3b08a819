import { checkExpectations } from "../../checks/expect/profile.ts";
import type { Finding, Skipped } from "../../checks/finding.ts";
import { ownAnswers, type OwnAnswer } from "../../checks/golden/answers.ts";
import { linkCauses } from "../../checks/portability/link.ts";
import { leavesSandbox } from "../../checks/security/audit.ts";
import type { EnginePool } from "../../engines/pool.ts";
import type { EngineSettings } from "../../engines/settings.ts";
import type { Config } from "../../fleet/config/config.ts";
import { isTemplateless, type Member } from "../member.ts";
import { analysisOf } from "./cached-checks.ts";
import type { Analysis } from "../../checks/offline.ts";
import { driftOf } from "./drift.ts";
import { compareEngines, idEngineOf, type EngineOutcome } from "./engines.ts";
import { isFatal, judgeForFleet, type Judged } from "./verdict.ts";
import { findingOf } from "../../checks/rule.ts";
import { expectationUnchecked } from "../../checks/expect/rules/expectation-unchecked.ts";
import { idsUnchecked } from "../../checks/golden/rules/ids-unchecked.ts";
import { checkSlips } from "../../checks/expect/slips.ts";
import { unreadCaseFolders } from "../../fleet/cases.ts";
import { withEarlierReviews } from "../review/reopened.ts";

export interface Audit extends Pick<EngineOutcome, "engines" | "errors"> {
  readonly analysis: Analysis;
  readonly answers: ReadonlyMap<string, OwnAnswer>;
  readonly findings: readonly Judged[];
  readonly skipped: readonly Skipped[];
}

export interface AuditOptions {
  readonly config: Config;
  readonly pool: EnginePool;
  readonly engines: readonly EngineSettings[];
}

/** Runs every check on one model. */
export async function auditMember(member: Member, { config, pool, engines }: AuditOptions): Promise<Audit> {
  const { subject, settings, stored } = member;
  const judge = (findings: readonly Finding[]): Judged[] =>
    judgeForFleet(findings, subject.model.files, settings.warn, stored?.lock);
  const [answers, analysis] = await Promise.all([
    isTemplateless(member) ? new Map<string, OwnAnswer>() : ownAnswers(subject.model, subject.cases),
    memberAnalysis(member),
  ]);
  const [drift, compared] = await Promise.all([
    driftOf(config, member, answers, analysis),
    compareEngines(pool, member, engines, unsafeReason(judge(analysis.findings))),
  ]);
  const unchecked = uncheckedIds(member, config);

  const all = [...analysis.findings, ...compared.findings];
  const isLinked = ({ check }: Finding): boolean => check === "portability" || check === "parity";
  const findings = [
    ...checkSlips(subject, unreadCaseFolders(config)),
    ...drift,
    ...(settings.allowsUncheckedIds && !isTemplateless(member) ? [] : unchecked),
    ...checkExpectations(settings.expect, analysis, stored?.lock.profile),
    ...all.filter((finding) => !isLinked(finding)),
    ...linkCauses(all.filter(isLinked)),
  ];
  const skipped = [
    ...unchecked.map(({ check, message }) => ({ check, reason: message })),
    ...analysis.skipped,
    ...compared.skipped,
  ];
  return {
    ...compared,
    analysis,
    answers,
    findings: withEarlierReviews(judge(findings), member),
    skipped,
  };
}

export async function memberAnalysis(member: Member): Promise<Analysis> {
  if (isTemplateless(member)) return templatelessAnalysis(member);
  const { portability, purposes, stopTokens, training, toolParser, reasoningParser, expectsNoForgery } =
    member.settings;
  const options = { portability, purposes, stopTokens, training, toolParser, reasoningParser, expectsNoForgery };
  return analysisOf(member.subject, { ...options, sessions: member.sessions });
}

async function templatelessAnalysis({ settings, subject }: Member): Promise<Analysis> {
  const reason = "the model has no Jinja template";
  const skipped = (["security", "contract", "portability", "parity"] as const).map((check) => ({ check, reason }));
  const { toolParser, reasoningParser, expectsNoForgery } = settings;
  const cases = subject.cases.filter(({ invariants }) =>
    Object.values(invariants ?? {})
      .flat()
      .some(Boolean),
  );
  const demands = [
    ...(toolParser || reasoningParser || expectsNoForgery ? ["config"] : []),
    ...cases.map(({ name }) => name),
  ];
  const unchecked = demands.map((where) =>
    findingOf(expectationUnchecked, {
      where,
      message: `what it expects cannot be checked, because ${reason}`,
    }),
  );
  const { analyseFiles } = await import("../../checks/offline.ts");
  const inFiles = await analyseFiles(subject, { stopTokens: settings.stopTokens });
  return { findings: [...unchecked, ...inFiles], skipped, profile: {}, examples: {}, coverage: [] };
}

function unsafeReason(findings: readonly Judged[]): string | undefined {
  if (findings.some(isFatal))
    return "the template cannot be parsed, so it cannot be shown to be safe for another engine";
  const open = findings.find((finding) => leavesSandbox(finding) && finding.status !== "reviewed");
  return open && `the template has an unreviewed sandbox finding (${open.id}), so no other engine is given it`;
}

function uncheckedIds(member: Member, config: Config): Finding[] {
  const access = member.subject.model.files.tokenizer;
  const templateless = isTemplateless(member);
  if ((access.available && !templateless) || idEngineOf(member)) return [];

  const reason =
    access.available || templateless ? "there is no template, and no engine that gives ids" : access.reason;
  const repair = templateless
    ? "List your renderer under the model's `engines:`, as a module or a command."
    : idsUnchecked.repair;
  return [
    findingOf(idsUnchecked, {
      where: "ids",
      key: "",
      message: `ids are not checked: ${reason}`,
      repair,
      place: { file: config.file },
    }),
  ];
}
