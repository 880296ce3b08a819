import type { DiffReport } from "../gate/diff-report.ts";
import type { LiveReport } from "../gate/live-report.ts";
import type { Report } from "../gate/report.ts";
import { diffHeadline, liveHeadline } from "./diff-wording.ts";
import { headline } from "./wording.ts";

export type AnyReport = Report | DiffReport | LiveReport;

export function commandOf({ command }: AnyReport): string {
  return command === "live" ? "chatgate diff --live" : `chatgate ${command}`;
}

export function titleOf(report: AnyReport): string {
  if (report.command === "diff") return diffHeadline(report);
  return report.command === "live" ? liveHeadline(report) : headline(report);
}
