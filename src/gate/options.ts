import { ChatgateError } from "../chat/errors.ts";
import type { CacheOption } from "../model/cache.ts";

export interface ProgressEvent {
  readonly label: string;
  readonly done: number;
  readonly total: number;
  readonly unit: "bytes" | "models" | "cases";
}

export type Progress = (event: ProgressEvent) => void;

export interface FleetOptions extends CacheOption {
  /** The path of the config. By default, the nearest `chatgate.yaml` at or above the working directory. */
  readonly config?: string | undefined;
  readonly progress?: Progress | undefined;
}

export function downloadProgress(progress: Progress | undefined): (event: Omit<ProgressEvent, "unit">) => void {
  return (event) => progress?.({ ...event, unit: "bytes" });
}

export function requiredReason(reason: string | undefined, command: string): string {
  if (reason?.trim()) return reason.trim();
  throw new ChatgateError(`${command} needs --reason TEXT, which the lock keeps for whoever reads the change`);
}
