import { parseJson, stringifyJson } from "../../chat/json.ts";
import type { ChatRequest } from "../../chat/request.ts";
import type { Outcome } from "../../checks/finding.ts";
import type { Profile, Subject } from "../../checks/subject.ts";
import type { ModelSettings } from "../../fleet/config/model-settings.ts";
import { cached } from "../../model/cache.ts";
import type { Member } from "../member.ts";

/** What can be learnt from a model and its settings alone, with no lock and no engine. */
export interface Analysis extends Outcome {
  readonly profile: Profile;
  /** The conversation behind each fact of the profile. */
  readonly examples: Readonly<Record<string, ChatRequest>>;
  /** By template label, each branch's place and whether a case takes it. */
  readonly branches: readonly { readonly template: string; readonly sides: readonly BranchSide[] }[];
}

export interface BranchSide {
  readonly line: number;
  readonly column: number;
  readonly reached: boolean;
}

export type AnalysisOptions = Pick<ModelSettings, "portability"> &
  Partial<Pick<ModelSettings, "stopTokens" | "training" | "toolParser" | "reasoningParser" | "expectsNoForgery">> & {
    readonly sessions?: Member["sessions"];
  };

/** The key holds all that `analyse` is given, so a hit cannot differ from a fresh run. */
export async function analysisOf(subject: Subject, options: AnalysisOptions): Promise<Analysis> {
  const { model, cases, variables } = subject;
  const tokenizer = model.tokenizer?.key ?? model.files.tokenizer;
  const key = stringifyJson({ files: { ...model.files, tokenizer }, cases, variables, options });
  const json = await cached("analysis", [key], async () => {
    const { analyse } = await import("./analyse.ts");
    return stringifyJson(await analyse(subject, options));
  });
  return parseJson(json) as unknown as Analysis;
}
