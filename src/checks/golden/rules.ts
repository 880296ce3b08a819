import type { Rule } from "../rule.ts";
import { textMismatch } from "./rules/text-mismatch.ts";
import { tokenMismatch } from "./rules/token-mismatch.ts";
import { refusalChanged } from "./rules/refusal-changed.ts";
import { caseChanged } from "./rules/case-changed.ts";
import { goldenMissing } from "./rules/golden-missing.ts";
import { goldenOrphaned } from "./rules/golden-orphaned.ts";
import { profileChanged } from "./rules/profile-changed.ts";
import { profileUnrecorded } from "./rules/profile-unrecorded.ts";
import { idsUnchecked } from "./rules/ids-unchecked.ts";
import { pathError } from "./rules/engine-error.ts";
import { pathCrashed } from "./rules/engine-crashed.ts";
import { pathAccepts } from "./rules/engine-accepts.ts";
import { acceptedDifference } from "./rules/accepted-difference.ts";
import { engineText } from "./rules/engine-text.ts";

export const GOLDEN_RULES: readonly Rule[] = [
  textMismatch,
  tokenMismatch,
  refusalChanged,
  caseChanged,
  goldenMissing,
  goldenOrphaned,
  profileChanged,
  profileUnrecorded,
  idsUnchecked,
  pathError,
  pathCrashed,
  pathAccepts,
  acceptedDifference,
  engineText,
];
