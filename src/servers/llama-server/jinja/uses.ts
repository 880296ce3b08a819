// llama-server learns what a template supports by watching which values it touches.
import type { Value } from "../../../jinja/values/value.ts";

/** `whole` takes in all that the value holds, and `list` treats it as a list of parts. */
export type Use = "read" | "whole" | "list";
type Watcher = (value: Value, use: Use) => void;

let watcher: Watcher | undefined;

export function noteUse(value: Value, use: Use = "read"): void {
  watcher?.(value, use);
}

export function watchingUses<Result>(watch: Watcher, render: () => Result): Result {
  watcher = watch;
  try {
    return render();
  } finally {
    watcher = undefined;
  }
}
