import type { Trigger } from "./triggers.ts";
import type { Details } from "../rule.ts";
import type { Range } from "../../jinja/syntax/ast.ts";
import { Runner } from "../../explore/runner.ts";
import type { PrintedWriting, Writing } from "./writings.ts";

/** What is known of one template, for every rule to read. */
export interface Audited {
  readonly runner: Runner;
  readonly isSeeded: boolean;
  readonly folded: readonly Writing[];
  readonly printed: readonly PrintedWriting[];
  readonly triggers: readonly Trigger[];
}

/** A finding in one template's source, before it is given the template's name and file. */
export interface Observation extends Omit<Details, "where" | "place"> {
  readonly range: Range;
  readonly key: string;
}

export interface SecuritySearch {
  find(template: Audited): Observation[];
  /** Such a template is given to no other engine, whose sandbox may not hold, until it has been reviewed. */
  readonly leavesSandbox?: true;
}

export const REPLAY =
  "Replay the witness with `chatgate render`, or read both sides of the condition, and accept it only if you want that effect.";
export const UNNEEDED =
  "No chat template needs this. Do not load the template in Python, and find out where it came from.";

/** The code in a range, whatever its layout. */
export function codeAt(source: string, { start, end }: Range): string {
  return source.slice(start, end).replaceAll(/\s+/g, " ").trim();
}

/** The most characters of a text that a message quotes. */
export const SHOWN = 160;
