import { spawn, type ChildProcessWithoutNullStreams, type SpawnOptionsWithoutStdio } from "node:child_process";
import { createInterface } from "node:readline";
import { ENGINE_LIMITS } from "./limits.ts";

export interface Program extends Pick<SpawnOptionsWithoutStdio, "cwd" | "env"> {
  readonly command: readonly string[];
}

export type Line = { readonly text: string } | { readonly failure: string };

const TICK_MS = 100;
const LOG_LENGTH = 8000;

/** A child process that answers lines with lines. */
export class LineProcess {
  readonly #child: ChildProcessWithoutNullStreams;
  readonly #lines: string[] = [];
  #failure: string | undefined;
  #log = "";
  #wake = (): void => undefined;

  constructor({ command: [program = "", ...args], ...options }: Program) {
    this.#child = spawn(program, args, options);
    const { stdin, stdout, stderr } = this.#child;
    let unfinishedBytes = 0;
    stdout.on("data", (chunk: Buffer) => {
      unfinishedBytes += chunk.length;
      if (unfinishedBytes > ENGINE_LIMITS.answerBytes) this.stop("wrote an answer that is too long");
    });
    createInterface({ input: stdout }).on("line", (line) => {
      unfinishedBytes = 0;
      if (line.trim() !== "") this.#lines.push(line);
      this.#wake();
    });
    stderr.setEncoding("utf8").on("data", (chunk: string) => (this.#log = (this.#log + chunk).slice(-LOG_LENGTH)));
    // A child that stops reading is reported when it exits.
    stdin.on("error", () => undefined);
    this.#child.on("error", (error) => this.stop(`could not be started (${error.message})`));
    this.#child.on("close", (code, signal) => this.stop(describeExit(code, signal, this.#log)));
  }

  get running(): boolean {
    return this.#failure === undefined;
  }

  get succeeded(): boolean {
    return this.#child.exitCode === 0;
  }

  send(lines: readonly string[]): void {
    this.#child.stdin.write(lines.map((line) => `${line}\n`).join(""));
  }

  endInput(): void {
    this.#child.stdin.end();
  }

  /** The next line that is not blank. The process is stopped if it takes longer than `seconds`. */
  async next(seconds: number): Promise<Line> {
    // Counting ticks leaves out the time in which our own thread was too busy to listen.
    let ticks = 0;
    const timer = setInterval(() => {
      if (++ticks * TICK_MS > seconds * 1000) this.stop(`gave no answer within ${seconds} s`);
    }, TICK_MS);
    while (this.#lines.length === 0 && this.running) await new Promise<void>((resolve) => (this.#wake = resolve));
    clearInterval(timer);
    const text = this.#lines.shift();
    return text === undefined ? { failure: this.#failure ?? "" } : { text };
  }

  stop(reason = "was stopped"): void {
    this.#failure ??= reason;
    this.#child.kill("SIGKILL");
    // The child's own children may hold these open.
    for (const stream of this.#child.stdio) stream?.destroy();
    this.#wake();
  }
}

function describeExit(code: number | null, signal: string | null, log: string): string {
  if (/out of memory|memory allocation of \d+ bytes failed/.test(log)) return "passed its memory limit";
  const ending = signal === null ? `exited with code ${code}` : `was ended by ${signal}`;
  const tail = log.trim().slice(-ENGINE_LIMITS.messageLength).toWellFormed();
  return tail === "" ? ending : `${ending}: ${tail}`;
}
