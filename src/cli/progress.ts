import type { ProgressEvent } from "../gate/options.ts";
import { clipped, oneLine } from "../report/wording.ts";

const BAR = 20;
const REDRAW_MS = 80;
const LOG_MS = 3000;
/** Models from which a log gets a line at every tenth, however quick the run. */
const MANY = 20;

let last = performance.now();
let drawn = false;

/** A bar on a terminal. In a log, a plain line now and then, so that a short run prints none. */
export function showProgress({ label, done, total, unit }: ProgressEvent): void {
  const { stderr } = process;
  const milestone =
    unit === "bytes" ? stderr.isTTY && done === total : total >= MANY && done % Math.ceil(total / 10) === 0;
  const due = done < total && performance.now() - last > (stderr.isTTY ? REDRAW_MS : LOG_MS);
  if (!milestone && !due) return;
  last = performance.now();
  const kilobytes = (bytes: number): string => Math.ceil(bytes / 1024).toLocaleString("en");
  const amount = unit === "bytes" ? `${kilobytes(done)}/${kilobytes(total)} KiB` : `${done}/${total} ${unit}`;
  const filled = Math.round(BAR * Math.min(1, done / Math.max(1, total)));
  const name = oneLine(label).replaceAll("##", "#\\#");
  const line = `${amount} ${name}`;
  const bar = `[${"=".repeat(filled).padEnd(BAR)}] ${line}`;
  drawn = stderr.isTTY;
  stderr.write(drawn ? `\r\u001b[K${clipped(bar, (stderr.columns || 80) - 2)}` : `${line}\n`);
}

export function clearProgress(): void {
  if (drawn) process.stderr.write("\r\u001b[K");
  drawn = false;
}
