/** Every limit is a count, never a time, so a render ends the same way on every machine. */
export const TEMPLATE_LIMITS = {
  /** Characters of source. */
  size: 1_000_000,
  /** Names, literals, operators and delimiters of the source. */
  tokens: 120_000,
  /** Brackets and tags inside each other. Python's own parser gives up a little above this. */
  nesting: 60,
  /** Loops inside each other: Python's own limit. */
  loops: 20,
  /** Operators, filters and look-ups applied one to the result of another. */
  chain: 150,
  /** Macro calls and recursive loops in progress, each counted by how deeply its body nests and as at least 10. */
  calls: 1800,
  /** Lists and dicts inside each other, when they are printed or compared. */
  valueDepth: 300,
  steps: 20_000_000,
  /** Characters of the output, and of any one string. */
  output: 32_000_000,
  /** Items of one list. */
  items: 2_000_000,
  /** Digits of one integer: Python's own limit on printing one. */
  digits: 4300,
  /** Items of one `range()`: the limit of Jinja's sandbox. */
  range: 100_000,
} as const;

/** Further steps, for work that keeps no memory, that each item of a list variable such as `messages` brings. */
export const ALLOWANCE = { perItem: 40_000, most: 100_000_000 } as const;
