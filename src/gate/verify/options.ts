import type { Progress } from "../options.ts";

export interface VerifyOptions {
  /** The template file that the deployed server is given instead of the model's own. */
  readonly template?: string | undefined;
  /** The deployed tokenizer folder, for a release that has one apart from its source. */
  readonly tokenizer?: string | undefined;
  /** `false` leaves out the weights, which are otherwise read through when the manifest lists them. */
  readonly weights?: boolean | undefined;
  /** The name that a server with several models knows this one by. */
  readonly model?: string | undefined;
  /** The environment variable that holds the server's API key. */
  readonly keyVariable?: string | undefined;
  readonly progress?: Progress | undefined;
}
