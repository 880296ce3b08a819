import type { Edition } from "../edition.ts";
import type { Example } from "./example.ts";
import type { Check, Finding, Severity } from "./finding.ts";

/** All that is said of a rule. `explain`, SARIF's help and docs/rules.md are made from it. */
export interface Rule {
  readonly check: Check;
  readonly id: string;
  /** The usual one. A finding may have another. */
  readonly severity: Severity;
  readonly since: Edition;
  /** One sentence each. Code goes in backticks. */
  readonly finds: string;
  readonly why: string;
  readonly repair: string;
  /** A test checks that the rule fires on the first and not on the second. */
  readonly faulty: Example;
  readonly sound: Example;
}

/** `Search` is what the rule's check calls to find its faults, where the check runs its rules from a list. */
export function defineRule<Search = unknown>(rule: Rule & NoInfer<Search>): Rule & Search {
  return rule;
}

/** As reports print it, such as `contract/field-lost`. */
export function ruleName(named: Pick<Rule, "check" | "id"> | Pick<Finding, "check" | "rule">): string {
  return `${named.check}/${"rule" in named ? named.rule : named.id}`;
}

export type Details = Omit<Finding, "check" | "rule" | "severity"> & Partial<Pick<Finding, "severity">>;

/** The only way to make a finding, so that each belongs to a declared rule. */
export function findingOf({ check, id, severity, repair, since }: Rule, details: Details): Finding {
  return { check, rule: id, severity, repair, since, ...details };
}

export const RECORD_REPAIR = "If this is meant, accept it with `chatgate record --reason TEXT`.";
