import type { Finding } from "../../checks/finding.ts";
import type { ChatRequest } from "../../chat/request.ts";
import type { Mender } from "../../repair/mend.ts";
import { isGenerationTag } from "../../repair/proof.ts";
import { isHighSecurity } from "../check/verdict.ts";
import { lintPortability } from "../../checks/portability/lint.ts";
import { lacksToolSyntax, offersTools, printsCalls } from "../../repair/tool-syntax.ts";
import type { Rejection } from "../../repair/search.ts";
import type { SourceIndex } from "../../probe/source.ts";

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
 * What still blocks for the chosen purposes, and each copy that waits for a person's review.
 * @internal
 */
export async function leftFaults(mender: Mender, skipped: ReadonlySet<string>): Promise<LeftFault[]> {
  const { trial, proof, rejections, keptCopies } = mender;
  const { engines, purposes } = trial.goal;
  const isNeeded = (finding: Finding): boolean => purposes.includes("training") && isGenerationTag(finding);
  const findings = [
    ...(await proof.findings(trial)).filter((finding) => finding.check === "contract" || isHighSecurity(finding)),
    ...lintPortability(trial.subject.model.unserved, engines).filter((finding) => !isNeeded(finding)),
  ];
  const sources = [...trial.prober.renderer.sources.values()];
  const keptFor = ({ rule, place }: Finding): Rejection | undefined => {
    const kept = keptCopies.get(place?.template ?? "");
    return kept?.repair.rules.includes(rule) ? kept : undefined;
  };
  const whyOf = (finding: Finding): string => {
    const { check, rule, request, repair = "" } = finding;
    if (check === "security") return "A security finding is for a person to review. It is never edited away.";
    if (skipped.has(rule)) return "It was skipped.";
    const kept = keptFor(finding);
    if (kept)
      return `${refusal(kept)} Review that finding with \`chatgate scan --verbose\`, then delete the copy or make it the same by hand.`;
    if (sources.length > 0 && sources.every((source) => lacksToolSyntax(finding, source)))
      return missingSyntax(sources);
    const tried = rejections.find(
      ({ repair: { rules }, touches }) => rules.includes(rule) && (!touches || !request || touches(request)),
    );
    return `${tried ? refusal(tried) : "No repair could be proved for it."} ${repair}`.trim();
  };
  return findings
    .filter((finding) => !finding.note || keptFor(finding))
    .map((finding) => {
      const { check, rule, message, place, request } = finding;
      return { check, rule, message, why: whyOf(finding), line: place?.line, request };
    });
}

const refusal = ({ repair, reason }: Rejection): string =>
  `The repair ${repair.id} was not written, because ${reason}.`;

/** A template may have one half of a format for tools. */
function missingSyntax(sources: readonly SourceIndex[]): string {
  const untrained = "and one that the model was not trained on would not work";
  if (sources.some(printsCalls))
    return `The template prints tool calls, but has no syntax for tool definitions, ${untrained}. Describe the tools in the system message, in the form that the model's makers give.`;
  if (sources.some(offersTools))
    return `The template prints tool definitions, but has no syntax for a call, ${untrained}. Send each call back as the reply's text, as the model wrote it.`;
  return `The template has no syntax for tools, ${untrained}. Use a model that has one.`;
}
