import type { ChatRequest } from "../chat/request.ts";
import type { Check, ListedPassage, Severity, Skipped, Witness } from "../checks/finding.ts";
import type { Profile } from "../probe/subject.ts";
import type { ServerName } from "../servers/names.ts";
import type { Branch } from "../jinja/trace.ts";
import type { FixPurpose } from "../repair/repair.ts";
import type { Purpose } from "../conversation/purposes.ts";

/** Worst first. */
export const STATUSES = ["blocking", "warning", "note", "reviewed"] as const;
export type Status = (typeof STATUSES)[number];

export interface ReportedFinding {
  /** Six hex digits, the same from run to run. */
  readonly id: string;
  readonly check: Check;
  readonly rule: string;
  readonly severity: Severity;
  readonly status: Status;
  readonly where: string;
  readonly message: string;
  /** Relative to the working directory, with forward slashes. */
  readonly file?: string;
  /** The label of the template that `line` and `column` refer to. */
  readonly template?: string;
  /** The template is a value inside `file`, so `line` is not a line of that file. */
  readonly embedded?: boolean;
  readonly line?: number;
  readonly column?: number;
  readonly endLine?: number;
  readonly endColumn?: number;
  /** A few lines of the template around the place, with a caret; already safe for a terminal. */
  readonly frame?: string;
  readonly repair?: string;
  readonly request?: ChatRequest;
  readonly witness?: Witness;
  /** Each text that the template writes of its own, whole, and the condition under which it does. */
  readonly passages?: readonly ListedPassage[];
  /** Further lines of the template whose decisions this finding stands for. */
  readonly otherLines?: readonly number[];
  readonly diff?: string;
  /** Findings with the same cause are one problem, under this title. */
  readonly cause?: string;
  /** Behind a server: `server` if the fault is not there without it. */
  readonly causedBy?: "template" | "server";
  readonly engine?: string;
  /** The purpose whose conversations show the fault, which makes it block. */
  readonly for?: Purpose;
  /** `fix` has a repair for it under this purpose. */
  readonly fix?: FixPurpose;
  /** Why a reviewed finding was accepted. */
  readonly reason?: string;
  /** It was reviewed for an earlier pin, and the edit left it as it was. `record --keep-reviews` closes it. */
  readonly reopened?: boolean;
  /** A warning that was already there at the last `record`. */
  readonly known?: boolean;
  /** A warning that a release newer than the lock added or raised. It blocks after the next `record`, if that leaves it. */
  readonly new?: boolean;
}

export interface Coverage {
  readonly template: string;
  readonly reached: number;
  readonly total: number;
  /** Where each branch that no case takes starts. */
  readonly missed: readonly { readonly line: number; readonly column: number }[];
}

export interface ModelReport {
  readonly name: string;
  readonly ok: boolean;
  /** Why the model could not be checked in full; the run exits 2. */
  readonly error?: string;
  /** The server that the model was judged behind, and whether chatgate's account of it was tested against the real one. */
  readonly server?: { readonly name: ServerName; readonly version: string; readonly tested: boolean };
  readonly profile: Profile;
  readonly skipped: readonly Skipped[];
  readonly findings: readonly ReportedFinding[];
  readonly pins: Readonly<Record<string, string>>;
  /** How many cases were run. */
  readonly cases: number;
  readonly coverage: readonly Coverage[];
  readonly engines: readonly { readonly name: string; readonly version: string }[];
  /** Facts about the run, such as placeholder special tokens. */
  readonly remarks: readonly string[];
  /** Present when the `evidence` option is set. The JSON format leaves it out. */
  readonly evidence?: Evidence;
}

export interface Report {
  readonly version: 1;
  readonly command: "check" | "scan";
  readonly ok: boolean;
  /** For `check`, the config's path from the working directory. */
  readonly config?: string;
  readonly models: readonly ModelReport[];
}

/** The sources and prompts behind a model's findings. */
export interface Evidence {
  readonly templates: readonly TemplateEvidence[];
  readonly prompts: readonly PromptEvidence[];
  /** By the finding's id. */
  readonly witnesses?: Readonly<Record<string, WitnessEvidence>>;
}

export interface WitnessEvidence {
  readonly triggered: ShownPrompt;
  readonly control?: ShownPrompt;
}

export interface TemplateEvidence {
  readonly label: string;
  readonly file: string;
  readonly source: string;
  readonly branches: readonly BranchEvidence[];
}

export interface BranchEvidence {
  /** The line of the condition or iterable that decides it. */
  readonly line: number;
  /** Whether a case takes it. */
  readonly reached: boolean;
  readonly kind: Branch["kind"];
  /** The code of that condition or iterable. */
  readonly test: string;
  /** Absent where it runs no code. */
  readonly body?: { readonly line: number; readonly endLine: number };
}

export interface ShownPrompt {
  readonly template?: string;
  /** The template's refusal; there are then no pieces. */
  readonly error?: string;
  readonly pieces: readonly ExplainedPiece[];
}

export interface PromptEvidence extends ShownPrompt {
  readonly name: string;
  /** The golden's text and pieces, where today's differ. A piece whose line is no longer known has line 0. */
  readonly recorded?: string;
  readonly before?: ShownPrompt;
}

/** A token, or without a tokenizer a run of text with one author. In order, their `text` is the whole prompt. */
export interface ExplainedPiece {
  /** With `mask`: a trainer learns from it. */
  readonly trained?: boolean;
  /** Empty for the later tokens of a character that takes several. */
  readonly text: string;
  readonly id?: number;
  readonly piece?: string;
  readonly control?: boolean;
  /** A control token that the request's own text put there. */
  readonly forged?: true;
  /** The template line that wrote or printed it. */
  readonly line: number;
  /** The request field that it came from, such as `messages[0].content`; absent for the template's own text. */
  readonly field?: string;
}

export function exitCodeOf(report: Report): 0 | 1 | 2 {
  if (report.models.some((model) => model.error !== undefined)) return 2;
  return report.ok ? 0 : 1;
}
