/** What every error that the library throws on purpose extends. Any other error is a bug. */
export class BaseError extends Error {}
