import { assistantMask } from "./rules/assistant-mask.ts";
import { bosDoubled } from "./rules/bos-doubled.ts";
import { bosMissing } from "./rules/bos-missing.ts";
import { copiesDisagree } from "./rules/copies-disagree.ts";
import { dateFixed } from "./rules/date-fixed.ts";
import { fieldAltered } from "./rules/field-altered.ts";
import { fieldDoubled } from "./rules/field-doubled.ts";
import { fieldEscaped } from "./rules/field-escaped.ts";
import { fieldLost } from "./rules/field-lost.ts";
import { fieldReordered } from "./rules/field-reordered.ts";
import { fileAccident } from "./rules/file-accident.ts";
import { formsDiffer } from "./rules/forms-differ.ts";
import { generationPrompt } from "./rules/generation-prompt.ts";
import { indentationLeak } from "./rules/indentation-leak.ts";
import { markerSplit } from "./rules/marker-split.ts";
import { notJinja } from "./rules/not-jinja.ts";
import { padIsStop } from "./rules/pad-is-stop.ts";
import { prefill } from "./rules/prefill.ts";
import { prefixBroken } from "./rules/prefix-broken.ts";
import { pythonSpelling } from "./rules/python-spelling.ts";
import { renderCrash } from "./rules/render-crash.ts";
import { renderLimit } from "./rules/render-limit.ts";
import { roleConfused } from "./rules/role-confused.ts";
import { sessionPrefixBroken } from "./rules/session-prefix-broken.ts";
import { stopTokenEarly } from "./rules/stop-token-early.ts";
import { stopTokenUnknown } from "./rules/stop-token-unknown.ts";
import { stopTokenUnlisted } from "./rules/stop-token-unlisted.ts";
import { stopTokensMissing } from "./rules/stop-tokens-missing.ts";
import { switchIgnored } from "./rules/switch-ignored.ts";
import { syntaxError } from "./rules/syntax-error.ts";
import { templateMissing } from "./rules/template-missing.ts";
import { turnUnclosed } from "./rules/turn-unclosed.ts";
import { undefinedName } from "./rules/undefined-name.ts";
import { variableUnused } from "./rules/variable-unused.ts";
import type { ContractRule } from "./rule.ts";
import { bosTyped } from "./rules/bos-typed.ts";
import { resultMislabelled } from "./rules/result-mislabelled.ts";
import { requestRefused } from "./rules/request-refused.ts";
import { configUnloadable } from "./rules/config-unloadable.ts";
import { ggufKeyGuessed } from "./rules/gguf-key-guessed.ts";
import { idOutOfRange } from "./rules/id-out-of-range.ts";
import { lengthSaved } from "./rules/length-saved.ts";
import { dropoutSaved } from "./rules/dropout-saved.ts";
import { tokensAdded } from "./rules/tokens-added.ts";
import { markerUnmatched } from "./rules/marker-unmatched.ts";
import { classMismatch } from "./rules/class-mismatch.ts";
import { tokenizersDisagree } from "./rules/tokenizers-disagree.ts";

/** Those that need no template. */
export const FILE_RULES: readonly ContractRule[] = [
  configUnloadable,
  classMismatch,
  tokenizersDisagree,
  ggufKeyGuessed,
  idOutOfRange,
  lengthSaved,
  dropoutSaved,
  tokensAdded,
  stopTokenUnknown,
];

/** In the order of a report. */
export const CONTRACT_RULES: readonly ContractRule[] = [
  templateMissing,
  syntaxError,
  notJinja,
  renderLimit,
  fileAccident,
  ...FILE_RULES,
  copiesDisagree,
  bosDoubled,
  bosTyped,
  bosMissing,
  markerSplit,
  markerUnmatched,
  stopTokenUnlisted,
  stopTokensMissing,
  stopTokenEarly,
  generationPrompt,
  prefill,
  turnUnclosed,
  roleConfused,
  resultMislabelled,
  fieldLost,
  fieldDoubled,
  fieldReordered,
  fieldEscaped,
  fieldAltered,
  pythonSpelling,
  formsDiffer,
  renderCrash,
  requestRefused,
  undefinedName,
  indentationLeak,
  variableUnused,
  switchIgnored,
  dateFixed,
  prefixBroken,
  sessionPrefixBroken,
  assistantMask,
  padIsStop,
];
