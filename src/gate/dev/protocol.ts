// What the page asks the server. Both sides are typed by this.
import { parseJson, stringifyJson } from "../../chat/json.ts";
import type { ChatRequest } from "../../chat/request.ts";
import type { Range } from "../../jinja/syntax/ast.ts";
import type { DiffEvidence, DiffReport, ExplainedDifference } from "../diff-report.ts";
import type { Evidence, ReportedFinding, ShownPrompt, TemplateEvidence } from "../report.ts";
import type { MadeRepair } from "../../repair/mend.ts";
import type { Skipped } from "../../checks/finding.ts";

/** A value that holds requests, as JSON that keeps `1.0`. That is slow to read, so tokens travel as plain JSON. */
export interface Packed<Value> {
  readonly json: string;
  /** Never set; it only carries the type. */
  readonly value?: Value;
}

export const packed = <Value>(value: Value): Packed<Value> => ({ json: stringifyJson(value) });
export const unpacked = <Value>({ json }: Packed<Value>): Value => parseJson(json) as Value;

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
  readonly request?: Packed<ChatRequest>;
  readonly remark?: string;
  /** Absent on a failure. */
  readonly prompt?: ShownPrompt;
  readonly failure?: { readonly message: string; readonly line?: number; readonly range?: Range };
}

export interface Findings extends Pick<Evidence, "witnesses"> {
  readonly findings: readonly ReportedFinding[];
  readonly skipped: readonly Skipped[];
  readonly template: TemplateEvidence;
}

/** JSON has no maps, so `prompts` follows the order of `differencesIn`. */
export interface Changes {
  /** Each group lists only the conversations whose prompts are explained. */
  readonly report: Omit<DiffReport, "evidence">;
  /** The number of conversations that differ. */
  readonly differing: number;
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
  findings: [Draft, Packed<Findings>];
  changes: [Draft, Packed<Changes>];
  /** With `only`, the id of a repair, it is proved and made without the others. */
  repairs: [Draft & { readonly only?: string | undefined }, Packed<Repairs>];
  /** `base` is the stored text that the draft started from. */
  save: [Draft & { readonly base: string }, { readonly saved: boolean }];
  saveCase: [
    { readonly name: string; readonly conversation: string },
    { readonly file: string; readonly cases: readonly ListedCase[] },
  ];
}

export type Handlers = { readonly [Name in keyof Calls]: (question: Calls[Name][0]) => Promise<Calls[Name][1]> };
