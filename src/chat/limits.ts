export const REQUEST_LIMITS = {
  /** Of one request, as a file or a line. */
  bytes: 16 * 1024 * 1024,
  depth: 200,
  /** Python's own limit on reading an integer. */
  digits: 4300,
} as const;
