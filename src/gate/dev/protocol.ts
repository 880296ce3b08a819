// What the page asks the server. Both sides are typed by this.
import type { ChatRequest } from "../../chat/request.ts";
import type { Range } from "../../jinja/syntax/ast.ts";
import type { DiffEvidence, DiffReport, ExplainedDifference } from "../diff-report.ts";
import type { Evidence, ExplainedPiece, ReportedFinding, ShownPrompt, TemplateEvidence } from "../report.ts";
import type { MadeRepair } from "../../repair/mend.ts";
import type { Skipped } from "../../checks/finding.ts";

export interface Draft {
  /** The template as it stands in the editor. */
  readonly text: string;
}

export interface ListedCase {
  readonly name: string;
  readonly isOwn: boolean;
  /** Its request, as JSON. */
  readonly conversation: string;
}

export interface Opening extends Draft {
  readonly file: string;
  readonly label: string;
  /** The template when the command started. */
  readonly original: string;
  /** False for a GGUF and for the Hub, whose template can only be downloaded. */
  readonly canSave: boolean;
  readonly remarks: readonly string[];
  readonly cases: readonly ListedCase[];
}

export interface Preview {
  /** Absent if the conversation cannot be read. */
  readonly request?: ChatRequest;
  readonly remark?: string;
  /** Absent on a failure. */
  readonly prompt?: ShownPrompt;
  /** The prompt of the template as it was opened, once that is edited. */
  readonly before?: readonly ExplainedPiece[];
  readonly failure?: { readonly message: string; readonly line?: number; readonly range?: Range };
}

export interface Findings extends Pick<Evidence, "witnesses"> {
  readonly findings: readonly ReportedFinding[];
  readonly skipped: readonly Skipped[];
  readonly template: TemplateEvidence;
}

/** JSON has no maps, so `prompts` follows the order of `differencesIn`. */
export interface Changes {
  readonly report: Omit<DiffReport, "evidence">;
  readonly evidence: Omit<DiffEvidence, "prompts">;
  readonly prompts: readonly (ExplainedDifference | null)[];
}

export const differencesIn = ({ text, ids, masks = [] }: Changes["report"]) =>
  [...text, ...ids, ...masks].flatMap(({ differences }) => differences);

/** `text` is the draft with all of them made. */
export interface Repairs extends Draft {
  readonly made: readonly MadeRepair[];
}

/** Each call's question and answer. */
export interface Calls {
  open: [object, Opening];
  /** The template as it is on disk now. */
  stored: [object, Draft];
  preview: [Draft & { readonly conversation: string }, Preview];
  findings: [Draft, Findings];
  changes: [Draft, Changes];
  repairs: [Draft, Repairs];
  /** `base` is the stored text that the draft started from. */
  save: [Draft & { readonly base: string }, { readonly saved: boolean }];
  saveCase: [
    { readonly name: string; readonly conversation: string },
    { readonly file: string; readonly cases: readonly ListedCase[] },
  ];
}

export type Handlers = { readonly [Name in keyof Calls]: (question: Calls[Name][0]) => Promise<Calls[Name][1]> };
