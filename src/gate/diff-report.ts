import type { ChatRequest } from "../chat/request.ts";
import type { Case } from "../conversation/case.ts";
import type { Evidence, ExplainedPiece, ReportedFinding, TemplateEvidence } from "./report.ts";

export interface Change<Value> {
  readonly old: Value;
  readonly new: Value;
}

export interface PromptDifference {
  /** The case's name. */
  readonly name: string;
  readonly kind: Case["kind"];
  readonly request: ChatRequest;
  readonly now?: string;
  /** Where they first differ, as a sentence. */
  readonly message: string;
  /** Each side's prompt, or its refusal. */
  readonly prompt: Change<{ readonly text?: string; readonly error?: string }>;
}

/** Differences with one cause. */
export interface DifferenceGroup {
  readonly cause: string;
  readonly template?: string;
  /** The new template's file, from the working directory. */
  readonly file?: string;
  /** The template is a value inside `file`. */
  readonly embedded?: boolean;
  /** In the new template. */
  readonly line?: number;
  /** Built-in and user cases before generated ones, and among those the shortest first. */
  readonly differences: readonly PromptDifference[];
}

/** What a model update changes. */
export interface DiffReport {
  readonly version: 1;
  readonly command: "diff";
  /** No behaviour differs. */
  readonly ok: boolean;
  readonly sources: Change<string>;
  /** Templates whose text differs; a side is absent for one that was added or removed. */
  readonly templates: readonly ({ readonly label: string; readonly diff: string } & Partial<Change<string>>)[];
  /** Other files that differ. */
  readonly files: readonly { readonly name: string; readonly change: "added" | "removed" | "changed" }[];
  readonly text: readonly DifferenceGroup[];
  /** Conversations whose text is the same and whose ids are not. */
  readonly ids: readonly DifferenceGroup[];
  /** Conversations whose text and ids are the same, and whose assistant mask is not. Absent if there are none. */
  readonly masks?: readonly DifferenceGroup[];
  /** Profile keys, stop tokens and the tool-call format. */
  readonly facts: readonly ({ readonly name: string } & Change<string>)[];
  /** Security findings that only the new side has. */
  readonly security: readonly ReportedFinding[];
  readonly conversations: number;
  /** How many of each side's branches the conversations reach. */
  readonly branches: Change<{ readonly reached: number; readonly total: number }>;
  /** What could not be compared, and why. */
  readonly skipped: readonly string[];
  /** Edited lines of the new templates that no conversation ran. Nothing shows them harmless, so they fail the diff. */
  readonly unreached: readonly { readonly template: string; readonly lines: readonly number[] }[];
  /** Facts about the run, such as placeholder special tokens. */
  readonly remarks: readonly string[];
  /** Present when the `evidence` option is set. The JSON format leaves it out. */
  readonly evidence?: DiffEvidence;
}

export interface DiffEvidence {
  /** The new side's, and those of the old side that wrote one of `prompts`. */
  readonly templates: readonly TemplateEvidence[];
  /** The first few conversations of each group. */
  readonly prompts: ReadonlyMap<PromptDifference, ExplainedDifference>;
  readonly witnesses?: Evidence["witnesses"];
}

/** A side that refuses has no pieces. */
export interface ExplainedDifference extends Change<readonly ExplainedPiece[]> {
  /** The labels that the pieces' lines refer to. */
  readonly templates?: Change<string | undefined>;
}
