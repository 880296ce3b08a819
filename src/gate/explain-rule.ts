import { ruleName, type Rule } from "../checks/rule.ts";
import { RULES } from "../checks/catalog.ts";
import { ALL_PROFILE_KEYS } from "../checks/profile-keys.ts";
import { nearMiss } from "../jinja/near-name.ts";
import { quote } from "../jinja/visible.ts";
import { ChatgateError } from "../chat/errors.ts";

export interface ExplainedRule extends Pick<Rule, "severity" | "finds" | "why" | "repair" | "faulty" | "sound"> {
  /** As reports print it. */
  readonly name: string;
}

export interface Explanation {
  /** Checks share some last parts, such as `token-mismatch`, so there may be several. */
  readonly rules: readonly ExplainedRule[];
  readonly profileKey?: { readonly name: string; readonly meaning: string; readonly values?: readonly string[] };
}

/** `name` is a rule as reports print it, its last part, or a profile key. With none, every rule is given. */
export function explain(name?: string): Explanation {
  const wanted = name?.trim().toLowerCase();
  const rules = RULES.filter((rule) => wanted === undefined || wanted === rule.id || wanted === ruleName(rule)).map(
    explained,
  );
  const key = wanted !== undefined && Object.hasOwn(ALL_PROFILE_KEYS, wanted) ? ALL_PROFILE_KEYS[wanted] : undefined;
  if (wanted && key)
    return { rules, profileKey: { name: wanted, meaning: key.meaning, ...(key.values && { values: key.values }) } };
  if (wanted === undefined || rules.length > 0) return { rules };
  const known = [...RULES.flatMap((rule) => [rule.id, ruleName(rule)]), ...Object.keys(ALL_PROFILE_KEYS)];
  const nearest = nearMiss(wanted, known, Math.max(2, wanted.length / 3));
  const hint = nearest === undefined ? "" : ` Did you mean ${quote(nearest)}?`;
  throw new ChatgateError(
    `no rule or profile key is called ${quote(wanted)}.${hint} \`chatgate explain\` lists the rules.`,
  );
}

function explained(rule: Rule): ExplainedRule {
  const { severity, finds, why, repair, faulty, sound } = rule;
  return { name: ruleName(rule), severity, finds, why, repair, faulty, sound };
}
