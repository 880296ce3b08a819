export const ENGINE_LIMITS = {
  /** For one case on a renderer. */
  renderSeconds: 5,
  /** For one request to a server, or one answer from the user's own code. */
  serverSeconds: 60,
  /** For importing a library and loading a tokenizer. */
  startSeconds: 120,
  rendererMebibytes: 512,
  /** For Python and the user's module, which hold a tokenizer. */
  tokenizerMebibytes: 4096,
  answerBytes: 128 * 1024 * 1024,
  /** After this many in one model's cases, the rest are not tried. */
  crashes: 2,
  messageLength: 600,
} as const;

/** An engine's message, cut in the middle: tracebacks end with their cause. */
export function shortened(message: string): string {
  const half = ENGINE_LIMITS.messageLength / 2;
  return message.length <= 2 * half ? message : `${message.slice(0, half)} … ${message.slice(-half)}`.toWellFormed();
}
