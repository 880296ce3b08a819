// Everything here is a promise to the programs that import it.
export * from "./template.ts";

export type { EncodeOptions, Model } from "./model/loaded-model.ts";
export type { TransformersVersion } from "./chat/transformers.ts";
export type { ServerChoice } from "./servers/names.ts";
export { loadModel, type LoadOptions } from "./servers/serve.ts";

export { findControlTokens, type ControlTokenMatch } from "./guards/control-tokens.ts";
export { HistoryError } from "./guards/history/error.ts";
export { guardHistory } from "./guards/history/guard.ts";
export type { HistoryPolicy } from "./guards/history/system-policy.ts";
export type { Profile } from "./probe/subject.ts";

export type { Manifest } from "./fleet/manifest.ts";
export { add, type AddOptions, type AddResult } from "./gate/add.ts";
export { audit, type AuditOptions } from "./gate/audit/audit.ts";
export { mergeAudits } from "./gate/audit/merge.ts";
export type { AuditReport, RowVerdict } from "./gate/audit/report.ts";
export { check, type CheckOptions } from "./gate/check/check.ts";
export { dev, type DevOptions } from "./gate/dev/dev.ts";
export type { DevServer } from "./gate/dev/http.ts";
export type { DiffReport } from "./gate/diff-report.ts";
export { diff, type DiffOptions } from "./gate/diff/diff.ts";
export type { LaunchFlag, LaunchNote } from "./gate/flags/advice.ts";
export { fix, type FixOptions, type FixReport } from "./gate/fix/fix.ts";
export { flags, type FlagsOptions, type LaunchFlags } from "./gate/flags/flags.ts";
export { diffLive, type LiveOptions, type LiveServer } from "./gate/live/live.ts";
export type { LiveReport } from "./gate/live-report.ts";
export { manifest, type ManifestOptions } from "./gate/manifest.ts";
export { record, type RecordOptions, type RecordResult } from "./gate/record/record.ts";
export { render, type Rendering, type RenderRequestsOptions } from "./gate/render.ts";
export type { ModelReport, Report, ReportedFinding } from "./gate/report.ts";
export { review, type ReviewOptions, type ReviewResult } from "./gate/review/review.ts";
export { scan, type ScanOptions } from "./gate/scan.ts";
export type { VerifyOptions } from "./gate/verify/options.ts";
export { verify, type VerifyResult } from "./gate/verify/verify.ts";

export { explain, type Explanation } from "./gate/explain-rule.ts";
