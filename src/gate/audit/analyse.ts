import { unlessRefused } from "../../chat/attempt.ts";
import { checkContracts } from "../../checks/contract/check.ts";
import { reachedBranches } from "../../checks/coverage/reached.ts";
import { checkInvariants } from "../../checks/expect/invariants.ts";
import { merged } from "../../checks/finding.ts";
import { checkForgery } from "../../checks/forgery/check.ts";
import { checkParsers } from "../../checks/parsers/check.ts";
import { parserFacts } from "../../checks/parsers/facts.ts";
import { lintPortability } from "../../checks/portability/lint.ts";
import { probeProfile } from "../../checks/profile/probe.ts";
import { auditSecurity } from "../../checks/security/audit.ts";
import type { Subject } from "../../checks/subject.ts";
import { positionAt } from "../../jinja/position.ts";
import type { Analysis, AnalysisOptions } from "./analysis.ts";

export async function analyse(subject: Subject, options: AnalysisOptions): Promise<Analysis> {
  const security = auditSecurity(subject);
  const [probed, forgery, invariants] = await Promise.all([
    probeProfile(subject),
    checkForgery(subject, { expectPrevented: options.expectsNoForgery ?? false }),
    checkInvariants(subject),
  ]);
  const profile = { ...probed.profile, ...parserFacts(subject) };
  const contracts = await checkContracts(subject, options);
  const portability = { findings: lintPortability(subject.model, options.portability), skipped: [] };
  return {
    ...merged([security, forgery, invariants, checkParsers(subject, options), contracts, portability]),
    profile,
    examples: probed.examples,
    branches: branchesOf(subject),
  };
}

function branchesOf({ model, cases }: Subject): Analysis["branches"] {
  const reached = reachedBranches(model, cases);
  const { templates } = model.files;
  const overrides = templates.filter(({ role }) => role === "override");
  const served = overrides.length > 0 ? overrides : templates.filter(({ role }) => role === "loaded");
  return served.flatMap((copy) => {
    const compiled = unlessRefused(() => model.compiled(copy).jinja);
    if (!compiled) return [];
    const { source, branches } = compiled;
    const taken = reached.get(copy.label);
    const sides = branches.map(({ id, body }) => ({ ...positionAt(source, body.start), reached: !!taken?.has(id) }));
    return [{ template: copy.label, sides }];
  });
}
