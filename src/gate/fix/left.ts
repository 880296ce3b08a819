import type { Finding } from "../../checks/finding.ts";
import type { ChatRequest } from "../../chat/request.ts";
import type { Mender } from "../../repair/mend.ts";
import { isGenerationTag } from "../../repair/proof.ts";
import { isHighSecurity } from "../check/verdict.ts";
import { lintPortability } from "../../checks/portability/lint.ts";
import { lacksToolSyntax } from "../../repair/tool-syntax.ts";

export interface LeftFault {
  readonly check: Finding["check"];
  readonly rule: string;
  readonly message: string;
  /** Why it was not repaired. */
  readonly why: string;
  /** In the repaired template. */
  readonly line?: number | undefined;
  readonly request?: ChatRequest | undefined;
}

/**
 * What still blocks for the chosen purposes.
 * @internal
 */
export async function leftFaults(mender: Mender, skipped: ReadonlySet<string>): Promise<LeftFault[]> {
  const { trial, proof, rejections } = mender;
  const { engines, purposes } = trial.goal;
  const isNeeded = (finding: Finding): boolean => purposes.includes("training") && isGenerationTag(finding);
  const findings = [
    ...(await proof.findings(trial)).filter((finding) => finding.check === "contract" || isHighSecurity(finding)),
    ...lintPortability(trial.subject.model.unserved, engines).filter((finding) => !isNeeded(finding)),
  ];
  const sources = [...trial.prober.renderer.sources.values()];
  const whyOf = (finding: Finding): string => {
    const { check, rule, request, repair = "" } = finding;
    if (check === "security") return "A security finding is for a person to review. It is never edited away.";
    if (skipped.has(rule)) return "It was skipped.";
    if (sources.length > 0 && sources.every((source) => lacksToolSyntax(finding, source)))
      return "The template has no syntax for tools, and one that the model was not trained on would not work. Use a model that has one.";
    const tried = rejections.find(
      ({ repair: { rules }, touches }) => rules.includes(rule) && (!touches || !request || touches(request)),
    );
    return `${tried ? `The repair ${tried.repair.id} was not written, because ${tried.reason}.` : "No repair could be proved for it."} ${repair}`.trim();
  };
  return findings
    .filter(({ note }) => !note)
    .map((finding) => {
      const { check, rule, message, place, request } = finding;
      return { check, rule, message, why: whyOf(finding), line: place?.line, request };
    });
}
