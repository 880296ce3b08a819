/** Node 20 spends a quarter of a short run optimizing code that has almost finished. Later ones lack the flag. */
export const SHORT_RUN_FLAGS = process.versions.node.startsWith("20.")
  ? ["--interrupt-budget=1000000", "--semi-space-growth-factor=16"]
  : [];

/** By default the heap may grow to four times what is in use before it is collected. Optimizing pays again. */
export const LONG_RUN_FLAGS = ["--heap-growing-percent=50", ...SHORT_RUN_FLAGS.map(() => "--interrupt-budget=135168")];
