import type { Rule } from "../rule.ts";
import { otherText } from "./rules/text-mismatch.ts";
import { otherIds } from "./rules/token-mismatch.ts";
import { engineError } from "./rules/engine-error.ts";
import { engineCrashed } from "./rules/engine-crashed.ts";
import { engineAccepts } from "./rules/engine-accepts.ts";

export const PARITY_RULES: readonly Rule[] = [otherText, otherIds, engineError, engineCrashed, engineAccepts];
