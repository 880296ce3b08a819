import { Runner, type Run } from "../../explore/runner.ts";
import type { Trigger } from "./triggers.ts";
import type { Details } from "../rule.ts";
import type { Range } from "../../jinja/syntax/ast.ts";
import type { PrintedWriting, Writing } from "./writings.ts";
import type { Account } from "./account/account.ts";
import { sha256 } from "../../model/hash.ts";
import type { Passage } from "../../jinja/analysis/passages.ts";
import type { ListedPassage } from "../finding.ts";
import { positionAt } from "../../jinja/position.ts";

/** What is known of one template, for every rule to read. */
export interface Audited {
  readonly runner: Runner;
  readonly account: Account;
  /** The search for triggers used up its budget. */
  readonly isCutShort: boolean;
  /** The ordinary conversations that it renders. */
  readonly seeds: readonly Run[];
  /** What it can print, by the source, and what it did print. */
  readonly folded: readonly Writing[];
  readonly printed: readonly PrintedWriting[];
  readonly triggers: readonly Trigger[];
}

/** A finding in one template's source, before it is given the template's name and file. */
export interface Observation extends Omit<Details, "where" | "place" | "others"> {
  readonly others?: readonly Range[];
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

/** A key made of all that a reviewer accepts, however much that is. */
export const digestOf = (parts: readonly unknown[]): string => sha256(JSON.stringify(parts));

export function listed(passages: readonly Passage[], source: string): ListedPassage[] {
  const all = passages.map(({ text, range }) => ({ text, line: positionAt(source, range.start).line }));
  return [...new Map(all.map((each) => [`${each.line} ${each.text}`, each])).values()];
}
