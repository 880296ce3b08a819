import type { Rule } from "../rule.ts";
import { expectationUnmet } from "./rules/expectation-unmet.ts";
import { expectationUnchecked } from "./rules/expectation-unchecked.ts";
import { caseRefused } from "./rules/case-refused.ts";
import { refusalExpected } from "./rules/refusal-expected.ts";
import { wrongEnding } from "./rules/ends-with.ts";
import { textMissing } from "./rules/contains.ts";
import { textPresent } from "./rules/excludes.ts";
import { wrongLastIds } from "./rules/ids-end-with.ts";
import { forgeryExpected } from "./rules/forged-tokens.ts";
import { caseMisread } from "./rules/case-misread.ts";

export const EXPECT_RULES: readonly Rule[] = [
  expectationUnmet,
  expectationUnchecked,
  caseMisread,
  caseRefused,
  refusalExpected,
  wrongEnding,
  textMissing,
  textPresent,
  wrongLastIds,
  forgeryExpected,
];
