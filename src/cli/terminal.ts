import { visible } from "../jinja/visible.ts";
import { page, type TextOptions } from "../report/text/style.ts";
import { clearProgress } from "./progress.ts";
import type { ServerOptions } from "../servers/serve.ts";
import type { PurposeOptions } from "../gate/purposes.ts";
import { once } from "node:events";
import picocolors from "picocolors";

let closed = false;

/** A reader that leaves early, as `head` does, is no failure, and does not change the exit code. */
export function survivePipes(): void {
  process.stderr.on("error", () => undefined);
  process.stdout.on("error", (error: NodeJS.ErrnoException) => {
    closed = true;
    if (error.code === "EPIPE") return;
    complain(`cannot write the output: ${error.message}`);
    process.once("exit", () => (process.exitCode = 2));
  });
}

/** Writes a result. False once nobody is reading. */
export async function print(text: string): Promise<boolean> {
  clearProgress();
  if (!closed && !process.stdout.write(text)) await once(process.stdout, "drain").catch(() => undefined);
  return !closed;
}

export function complain(message: string): void {
  clearProgress();
  process.stderr.write(page([`chatgate: ${visible(message)}`]));
}

interface TextFlags extends ServerOptions, PurposeOptions {
  readonly verbose?: boolean | undefined;
}

export function textOptions({ verbose, as: server, for: purposes = [] }: TextFlags = {}): TextOptions {
  const choices = [...(server ? [`--as ${server}`] : []), ...[purposes].flat().map((purpose) => `--for ${purpose}`)];
  // picocolors alone would colour any output in CI, even one that goes to a file.
  const wanted = process.stdout.isTTY || ["1", "2", "3", "true"].includes(process.env["FORCE_COLOR"] ?? "");
  return { color: wanted && picocolors.isColorSupported, verbose, choices };
}
