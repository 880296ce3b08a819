import { ChatgateError } from "../chat/errors.ts";
import { BUILT_IN_CASES } from "../conversation/built-in-cases.ts";
import { linkCauses } from "../checks/portability/link.ts";
import { PORTABILITY_TARGETS } from "../checks/portability/targets.ts";
import type { Subject } from "../probe/subject.ts";
import { mustLeaveCache, withoutCache, type CacheOption } from "../model/cache.ts";
import { openModel } from "../model/open.ts";
import { AnalysisThreads } from "./analysis-threads.ts";
import { analysisOf } from "./check/cached-checks.ts";
import { evidenceOf } from "./check/evidence.ts";
import { modelReport, unreadable } from "./check/model-report.ts";
import { judgeForScan } from "./check/verdict.ts";
import { downloadProgress, type Progress } from "./options.ts";
import type { ModelReport, Report } from "./report.ts";
import { runByTokenizer } from "./schedule.ts";
import { behind, chosenServer, type ServerOptions } from "../servers/serve.ts";
import { deployedCase } from "../probe/served.ts";
import { chosenPurposes, type PurposeOptions } from "./purposes.ts";
import type { Purpose } from "../conversation/purposes.ts";
import { chosenTransformers } from "../chat/transformers.ts";
import { RELEASE_CASES } from "./releases.ts";

export interface ScanOptions extends ServerOptions, PurposeOptions, CacheOption {
  /** Adds each source's templates and explained prompts to the report. */
  readonly evidence?: boolean | undefined;
  readonly progress?: Progress | undefined;
}

/** Audits sources that need no config. One that cannot be read gets an entry with `error`. */
export async function scan(sources: string | readonly string[], options: ScanOptions = {}): Promise<Report> {
  if (mustLeaveCache(options)) return withoutCache(() => scan(sources, options));
  const names = [sources].flat();
  if (names.length === 0) throw new ChatgateError("name at least one source to scan");
  const server = chosenServer(options);
  const transformers = chosenTransformers(options);
  const purposes = chosenPurposes(options);
  const threads = new AnalysisThreads(names.length);
  const jobs = names.map((name) => ({
    name,
    async open() {
      const model = await behind(
        await openModel(name, { cache: true, transformers, progress: downloadProgress(options.progress) }),
        server,
      );
      const cases = BUILT_IN_CASES.map((each) => deployedCase(model, undefined, each));
      return { subject: { model, cases, variables: {} } };
    },
    run: ({ subject }: { subject: Subject }) => scanSubject(name, subject, threads, purposes, options),
  }));
  const models = await runByTokenizer(jobs, unreadable, options.progress, threads.room).finally(() => threads.close());
  return { version: 1, command: "scan", ok: models.every(({ ok }) => ok), models };
}

async function scanSubject(
  name: string,
  subject: Subject,
  threads: AnalysisThreads,
  purposes: Purpose[] | undefined,
  { evidence }: ScanOptions,
): Promise<ModelReport> {
  const analysis = await analysisOf(subject, { portability: PORTABILITY_TARGETS, purposes }, threads.analyse);
  const findings = judgeForScan(linkCauses(analysis.findings));
  const report = modelReport(name, subject, { analysis, findings, skipped: analysis.skipped }, RELEASE_CASES);
  return evidence ? { ...report, evidence: await evidenceOf(subject, analysis, report.findings) } : report;
}
