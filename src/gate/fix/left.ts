import type { Finding } from "../../checks/finding.ts";
import type { ChatRequest } from "../../chat/request.ts";
import type { Mender } from "../../repair/mend.ts";
import { isGenerationTag } from "../../repair/proof.ts";
import { isHighSecurity } from "../check/verdict.ts";
import { lintPortability } from "../../checks/portability/lint.ts";
import { stringifyJson } from "../../chat/json.ts";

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

/** What still blocks for the chosen purposes. */
export async function leftFaults(mender: Mender, skipped: ReadonlySet<string>): Promise<LeftFault[]> {
  const { trial, proof, rejections } = mender;
  const { engines, purposes } = trial.goal;
  const isNeeded = (finding: Finding): boolean => purposes.includes("training") && isGenerationTag(finding);
  const findings = [
    ...(await proof.findings(trial)).filter((finding) => finding.check === "contract" || isHighSecurity(finding)),
    ...lintPortability(trial.subject.model.unserved, engines).filter((finding) => !isNeeded(finding)),
  ];
  const { sources } = trial.prober.renderer;
  const knows = (word: string): boolean => [...sources.values()].some(({ mentions }) => mentions.has(word));
  const whyOf = (finding: Finding): string => {
    const { check, rule, request, repair = "" } = finding;
    if (check === "security") return "A security finding is for a person to review. It is never edited away.";
    if (skipped.has(rule)) return "It was skipped.";
    const hasCall = request?.messages.some((message) => message["tool_calls"]);
    if (hasCall ? !knows("tool_calls") : request?.tools && rule === "field-lost" && !knows("tools"))
      return "The template has no syntax for tools, and one that the model was not trained on would not work. Use a model that has one.";
    const tried = rejections.find(
      ({ repair: { rules }, requests }) =>
        rules.includes(rule) &&
        (!requests || requests.some((each) => stringifyJson(each.messages) === stringifyJson(request?.messages ?? []))),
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
