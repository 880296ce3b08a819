// Measures a program together with the processes that it starts. Reads /proc, so it needs Linux.
import { spawn } from "node:child_process";
import { once } from "node:events";
import { readFileSync } from "node:fs";
import { text } from "node:stream/consumers";

const SAMPLE_MS = 25;
const TICKS_PER_SECOND = 100;
const PAGES_PER_MIB = 256;

function sample(pid) {
  try {
    const fields = readFileSync(`/proc/${pid}/stat`, "utf8").split(") ").at(-1).split(" ").map(Number);
    const children = readFileSync(`/proc/${pid}/task/${pid}/children`, "utf8").match(/\d+/g) ?? [];
    return [{ pid, ticks: fields[11] + fields[12], pages: fields[21] }, ...children.flatMap(sample)];
  } catch {
    // It has just ended.
    return [];
  }
}

/** Elapsed and CPU seconds, and the peak of the memory of all its processes added up. */
export async function measure(program, args, { statuses = [0], ...options } = {}) {
  const started = performance.now();
  const child = spawn(program, args, { ...options, stdio: ["ignore", "pipe", "pipe"] });
  const ticks = new Map();
  let peak = 0;
  const timer = setInterval(() => {
    const processes = sample(child.pid);
    for (const each of processes) ticks.set(each.pid, each.ticks);
    peak = Math.max(peak, sum(processes.map(({ pages }) => pages)));
  }, SAMPLE_MS);
  const finished = Promise.all([text(child.stdout), text(child.stderr), once(child, "close")]);
  const [stdout, stderr, [status]] = await finished.finally(() => clearInterval(timer));
  const seconds = (performance.now() - started) / 1000;
  if (!statuses.includes(status))
    throw new Error(`${[program, ...args].join(" ")} exited ${status}:\n${stdout}${stderr}`);
  return {
    seconds,
    cpuSeconds: sum([...ticks.values()]) / TICKS_PER_SECOND,
    mebibytes: peak / PAGES_PER_MIB,
    stdout,
    stderr,
  };
}

const sum = (numbers) => numbers.reduce((total, each) => total + each, 0);
