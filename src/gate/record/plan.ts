import { ChatgateError } from "../../chat/errors.ts";
import { coveringCases } from "../../explore/coverage/covering-cases.ts";
import { ownAnswers, type OwnAnswer } from "../../checks/golden/answers.ts";
import type { EnginePool } from "../../engines/pool.ts";
import type { Config } from "../../fleet/config/config.ts";
import type { LockFolder, Review } from "../../fleet/lock/lock.ts";
import { folded } from "../../fleet/names.ts";
import { auditMember, memberAnalysis, type Audit } from "../check/run-checks.ts";
import { driftOf } from "../check/drift.ts";
import { idEngineOf, isTokenPath, runEngine } from "../check/engines.ts";
import { modelReport, reportedFinding } from "../check/model-report.ts";
import { judgeForFleet, judgeForScan } from "../check/verdict.ts";
import { isTemplateless, withCases, type Member } from "../member.ts";
import type { ModelReport, ReportedFinding } from "../report.ts";
import { acceptanceOf, neededReviews, openFindings, repinned } from "../review/acceptances.ts";
import { newGoldens, withAccepted } from "./goldens.ts";
import { snapshotOf } from "./snapshot.ts";
import { deployedCase } from "../../probe/served.ts";
import type { Finding } from "../../checks/finding.ts";
import { withEarlierReviews } from "../review/reopened.ts";
import { restatedReviews } from "../review/older-reviews.ts";

export interface PlanOptions {
  readonly config: Config;
  readonly pool: EnginePool;
  readonly reason: string;
  /** The name of a token path whose own answers are accepted. */
  readonly engine?: string | undefined;
  readonly cover?: boolean | undefined;
  readonly keepReviews?: boolean | undefined;
}

export interface Plan {
  readonly folder: LockFolder;
  /** How the model differs from its stored lock. */
  readonly drift: readonly ReportedFinding[];
  /** The findings whose reviews were carried over from an earlier pin. */
  readonly kept: readonly ReportedFinding[];
  readonly audit: Audit;
  /** What `check` would say once the folder is written, leaving out the token paths. */
  readonly report: ModelReport;
}

/** Works out a model's new lock, and writes nothing. */
export async function planLock(opened: Member, options: PlanOptions): Promise<Plan> {
  const { config, pool, reason, engine, cover, keepReviews } = options;
  const member = cover && !isTemplateless(opened) ? covered(opened) : opened;
  const { subject, settings, stored } = member;
  const idEngine = idEngineOf(member);
  const accepting = settings.engines.find(({ name }) => name === engine);
  const [answers, analysis, idRun] = await Promise.all([
    isTemplateless(member) ? new Map<string, OwnAnswer>() : ownAnswers(subject.model, subject.cases),
    memberAnalysis(member),
    idEngine && runEngine(pool, idEngine, member),
  ]);
  const run = accepting && (accepting === idEngine ? idRun : await runEngine(pool, accepting, member));
  const goldens = newGoldens(member, answers, idRun);
  const snapshot = snapshotOf(member, run ? withAccepted(goldens, run, reason) : goldens, analysis.profile, reason);

  const carried = keepReviews ? carriedReviews(member, analysis.findings) : [];
  const lock = { ...snapshot.lock, reviews: [...snapshot.lock.reviews, ...restatedReviews(member), ...carried] };

  const recorded = { ...member, stored: { ...snapshot, lock, path: "", lockText: "", strays: [] } };
  const renderers = settings.engines.filter((each) => !isTokenPath(each));
  const audit = await auditMember(recorded, { config, pool, engines: renderers });
  if (audit.errors.length > 0) throw new ChatgateError(audit.errors.join("\n"));

  const warnings = audit.findings.flatMap(({ status, id }) => (status === "warning" ? [id] : [])).toSorted();
  const { files } = subject.model;
  const reviews = neededReviews(
    { ...lock, reviews: repinned(lock.reviews, audit.findings, files) },
    audit.findings,
    files,
  );
  const kept = audit.findings.filter((finding) => carried.some((each) => each.fingerprint === finding.fingerprint));
  const drift = stored ? judgeForScan(await driftOf(config, member, answers, analysis)) : [];
  return {
    folder: { ...snapshot, lock: { ...lock, warnings, reviews } },
    drift: drift.map((finding) => reportedFinding(finding, files.templates)),
    kept: kept.map((finding) => reportedFinding(finding, files.templates)),
    audit,
    report: modelReport(settings.name, subject, audit),
  };
}

function carriedReviews(member: Member, findings: readonly Finding[]): Review[] {
  const { subject, settings, stored } = member;
  const { files } = subject.model;
  const judged = withEarlierReviews(judgeForFleet(findings, files, settings.warn, stored?.lock), member);
  return openFindings(judged, files).flatMap((open) => {
    const { earlierReason } = open.finding;
    return earlierReason === undefined ? [] : [acceptanceOf(open, earlierReason)];
  });
}

function covered(member: Member): Member {
  const { cases } = member.subject;
  const taken = new Set(cases.map(({ name }) => folded(name)));
  const added = coveringCases(member.subject).map((generated) => {
    let { name } = generated;
    for (let count = 2; taken.has(folded(name)); count++) name = `${generated.name}_${count}`;
    taken.add(folded(name));
    return deployedCase(member.subject.model, undefined, { ...generated, name });
  });
  // The order that `check` will read them in: the user's own come last.
  const [ours, own] = [cases.filter(({ kind }) => kind !== "user"), cases.filter(({ kind }) => kind === "user")];
  return withCases(member, [...ours, ...added, ...own]);
}
