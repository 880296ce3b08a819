import type { Rule } from "./rule.ts";
import { PROVENANCE_RULES } from "./provenance/rules.ts";
import { forgeable } from "./security/forgery/rule.ts";
import { GOLDEN_RULES } from "./golden/rules.ts";
import { EXPECT_RULES } from "./expect/rules.ts";
import { CONTRACT_RULES } from "./contract/rules.ts";
import { PORTABILITY_RULES } from "./portability/rules.ts";
import { PARITY_RULES } from "./parity/rules.ts";
import { PARSER_RULES } from "./parsers/rules.ts";
import { SECURITY_RULES } from "./security/rules.ts";
import { FILE_SECURITY_RULES } from "./security/files/rules.ts";
import { TRAFFIC_RULES } from "./traffic/rules.ts";

/** Every rule, in the order of the checks. */
export const RULES: readonly Rule[] = [
  ...PROVENANCE_RULES,
  ...SECURITY_RULES,
  forgeable,
  ...FILE_SECURITY_RULES,
  ...GOLDEN_RULES,
  ...EXPECT_RULES,
  ...PARSER_RULES,
  ...CONTRACT_RULES,
  ...TRAFFIC_RULES,
  ...PORTABILITY_RULES,
  ...PARITY_RULES,
];
