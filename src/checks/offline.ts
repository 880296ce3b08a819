import { unlessRefused } from "../chat/attempt.ts";
import { checkContracts, checkFileContracts } from "./contract/check.ts";
import { reachedBranches } from "../explore/coverage/reached.ts";
import { checkInvariants } from "./expect/invariants.ts";
import { merged, type Finding, type Outcome } from "./finding.ts";
import { checkForgery } from "./security/forgery/check.ts";
import { checkParsers, type ConfiguredParsers } from "./parsers/check.ts";
import { parserFacts } from "./parsers/facts.ts";
import { lintPortability } from "./portability/lint.ts";
import { probeProfile } from "../probe/profile/profile.ts";
import { auditSecurity } from "./security/audit.ts";
import type { Profile, Subject } from "../probe/subject.ts";
import { positionAt } from "../jinja/position.ts";
import type { ChatRequest } from "../chat/request.ts";
import type { Deployment } from "./contract/rule.ts";
import type { PortabilityTarget } from "./portability/targets.ts";
import { conversing, withoutServer } from "../probe/served.ts";
import { auditFiles } from "./security/files/check.ts";
import { stringifyJson } from "../chat/json.ts";
import { SAMPLES } from "../conversation/samples.ts";
import { ownTemplates } from "../model/template-copy.ts";

/** What can be learnt from a model and its settings alone, with no lock and no engine. */
export interface Analysis extends Outcome {
  readonly profile: Profile;
  /** The conversation behind each fact of the profile. */
  readonly examples: Readonly<Record<string, ChatRequest>>;
  /** By template label, each branch's place and whether a case takes it. */
  readonly coverage: readonly { readonly template: string; readonly branches: readonly BranchReach[] }[];
}

export interface BranchReach {
  readonly line: number;
  readonly column: number;
  readonly reached: boolean;
}

export interface AnalysisOptions extends Deployment, ConfiguredParsers {
  readonly portability: readonly PortabilityTarget[];
  readonly expectsNoForgery?: boolean | undefined;
}

export async function analyse(given: Subject, options: AnalysisOptions): Promise<Analysis> {
  const subject = conversing(given);
  // What a template hides, what it needs of an engine and how the model writes a reply do not depend on today's server.
  const direct = withoutServer(subject);
  const security = auditSecurity(direct);
  const [probed, forgery, invariants] = await Promise.all([
    probeProfile(subject),
    checkForgery(subject, { expectPrevented: options.expectsNoForgery ?? false }),
    checkInvariants(given),
    // A vocabulary that is loaded in part then takes in the samples' words at once, not one probe at a time.
    subject.model.tokenizer?.ids(
      stringifyJson([SAMPLES.systemDialogue, SAMPLES.toolLoop, SAMPLES.spokenCall, SAMPLES.twoParts]),
    ),
  ]);
  const profile = { ...probed.profile, ...(await parserFacts(direct)) };
  const contracts = await checkContracts(subject, options);
  const portability = { findings: lintPortability(direct.model, options.portability), skipped: [] };
  const { findings, skipped } = merged([
    security,
    await auditFiles(direct.model),
    forgery,
    invariants,
    await checkParsers(direct, options),
    contracts,
    portability,
  ]);
  return {
    findings: direct === subject ? findings : findings.map((finding) => ({ causedBy: "template", ...finding })),
    skipped,
    profile,
    examples: probed.examples,
    coverage: coverageOf(subject),
  };
}

/** All that can be checked of a model with no template. The first edition checked none of it. */
export async function analyseFiles(subject: Subject, deployment: Deployment): Promise<Finding[]> {
  const findings = [...(await auditFiles(subject.model)).findings, ...(await checkFileContracts(subject, deployment))];
  return findings.map((finding) => (finding.since === 1 ? { ...finding, since: 2 } : finding));
}

function coverageOf({ model, cases }: Subject): Analysis["coverage"] {
  const reached = reachedBranches(model, cases);
  const { templates } = model.files;
  const overrides = templates.filter(({ role }) => role === "override");
  const served = overrides.length > 0 ? overrides : ownTemplates(model.files);
  return served.flatMap((copy) => {
    const compiled = unlessRefused(() => model.compiled(copy).jinja);
    if (!compiled) return [];
    const { source, branches } = compiled;
    const taken = reached.get(copy.label);
    const reach = branches.map(({ id, body }) => ({ ...positionAt(source, body.start), reached: !!taken?.has(id) }));
    return [{ template: copy.label, branches: reach }];
  });
}
