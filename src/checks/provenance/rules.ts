import type { Rule } from "../rule.ts";
import { copyDamaged } from "./rules/copy-damaged.ts";
import { fileChanged } from "./rules/file-changed.ts";
import { fileRemoved } from "./rules/file-removed.ts";
import { fileUnpinned } from "./rules/file-unpinned.ts";
import { lockMissing } from "./rules/lock-missing.ts";
import { lockOrphaned } from "./rules/lock-orphaned.ts";
import { rendererChanged } from "./rules/renderer-changed.ts";
import { revisionUnlocked } from "./rules/revision-unlocked.ts";
import { templateChanged } from "./rules/template-changed.ts";
import { templateRemoved } from "./rules/template-removed.ts";
import { templateUnpinned } from "./rules/template-unpinned.ts";
import { serverChanged } from "./rules/server-changed.ts";
import { stopTokensChanged } from "./rules/stop-tokens-changed.ts";
import { lockTokensDiffer } from "./rules/lock-tokens-differ.ts";
import { transformersChanged } from "./rules/transformers-changed.ts";

export const PROVENANCE_RULES: readonly Rule[] = [
  templateChanged,
  templateUnpinned,
  templateRemoved,
  copyDamaged,
  fileChanged,
  fileUnpinned,
  fileRemoved,
  stopTokensChanged,
  lockTokensDiffer,
  lockMissing,
  lockOrphaned,
  revisionUnlocked,
  rendererChanged,
  serverChanged,
  transformersChanged,
];
