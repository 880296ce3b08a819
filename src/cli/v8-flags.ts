/** Later releases of Node lack some of these flags. */
const onNode20 = (...flags: string[]): string[] => (process.versions.node.startsWith("20.") ? flags : []);

/** Otherwise a quarter of a short run goes to optimizing code that has almost finished, and the young heap starts small. */
export const SHORT_RUN_FLAGS = onNode20("--interrupt-budget=700000", "--semi-space-growth-factor=16");

/** Nobody waits on a pause of the gate, and collecting in one go is less work. */
export const GATE_FLAGS = onNode20("--no-incremental-marking", "--no-parallel-scavenge");

/** By default the heap may grow to four times what is in use before it is collected. Optimizing pays again. */
export const LONG_RUN_FLAGS = ["--heap-growing-percent=50", ...onNode20("--interrupt-budget=135168")];
