import type { ChatRequest } from "../chat/request.ts";
import type { Place } from "../probe/place.ts";
import type { Edition } from "../edition.ts";
import type { FieldKind } from "../conversation/fields.ts";
import type { Purpose } from "../conversation/purposes.ts";

export const CHECKS = ["provenance", "security", "golden", "expect", "contract", "portability", "parity"] as const;
export type Check = (typeof CHECKS)[number];
export type Severity = "high" | "medium" | "low";

export interface Witness {
  readonly request: ChatRequest;
  /** Local time, as `render --now` takes it: `2031-01-01T00:00:00`. */
  readonly now?: string;
  readonly effect: string;
  /** Its twin without the trigger, where the search compared the two. */
  readonly control?: { readonly request: ChatRequest; readonly now?: string };
}

/** A text of the template's own, whole. `…` stands for a value that is printed in it. */
export interface ListedPassage {
  readonly text: string;
  readonly line: number;
  /** When it is written, in the template's own code. Absent if it always is. */
  readonly condition?: string;
  readonly witness?: Witness;
}

/** The findings of the first edition that one finding stands for. Their reviews count for it. */
export interface Former {
  readonly rules: readonly string[];
  /** The lines within which each of them was, for those that it is sure to have had. */
  readonly places: readonly { readonly from: number; readonly to: number }[];
  /** The keys that a `high` one may have had. */
  readonly keys?: readonly string[];
  /** It shows something that none of them did. */
  readonly isWider?: boolean;
}

/** What a finding concerns. Repairs go by this, never by its wording. */
export interface About {
  /** The kind of value in the request that is mishandled. */
  readonly field?: FieldKind | "media";
  /** The role of the message after which the prompt is wrong. */
  readonly after?: string;
  /** A wrong key in the model's files, if it has one right value. */
  readonly setting?: string | undefined;
}

/** What a check found, before the gate applies reviews and policy. */
export interface Finding {
  readonly check: Check;
  readonly rule: string;
  readonly severity: Severity;
  /** What it would be whatever the model is used for. It stands in for `severity` in the fingerprint. */
  readonly baseSeverity?: Severity;
  /** The purpose that makes it block. */
  readonly purpose?: Purpose;
  /** The template's label or the case's name. */
  readonly where: string;
  /** One sentence. It may quote hostile text raw: each report format escapes it. */
  readonly message: string;
  /**
   * With the check, rule and `where`, tells this finding from the model's others. It holds no offset, line or
   * path, so that it survives an edit elsewhere in the template.
   */
  readonly key?: string;
  readonly about?: About;
  /** Information only: it never blocks. */
  readonly note?: boolean;
  readonly place?: Place;
  readonly repair?: string;
  /** The conversation that shows it. */
  readonly request?: ChatRequest;
  readonly witness?: Witness;
  readonly passages?: readonly ListedPassage[];
  /** Beside `place`, for a finding that stands for several. */
  readonly others?: readonly Place[];
  readonly formerly?: Former;
  /** A unified diff. */
  readonly diff?: string;
  /** Findings with the same cause are shown as one problem, under this title. */
  readonly cause?: string;
  /** Behind a server: whether the fault is there without it too. */
  readonly causedBy?: "template" | "server";
  readonly engine?: string;
  /** The engines that `engine` lists, for a portability finding. */
  readonly targets?: readonly string[];
  /** Nothing else could be checked, so only a fix clears it. */
  readonly fatal?: boolean;
  /** The edition that first reported it, or first let it block. An older lock gets a warning in its place. */
  readonly since?: Edition;
}

/** A check, or a part of one, that did not run. */
export interface Skipped {
  readonly check: Check;
  readonly reason: string;
  readonly where?: string;
  readonly engine?: string;
}

export interface Outcome {
  readonly findings: readonly Finding[];
  readonly skipped: readonly Skipped[];
}

export function merged(outcomes: readonly Outcome[]): Outcome {
  return {
    findings: outcomes.flatMap(({ findings }) => findings),
    skipped: outcomes.flatMap(({ skipped }) => skipped),
  };
}
