import type { ChatRequest } from "../chat/request.ts";
import type { Change } from "./diff-report.ts";

/** What an endpoint made of one case. A refusal has only `error`. */
export interface LiveReply {
  readonly error?: string;
  readonly content: string;
  readonly reasoning: string;
  readonly calls: readonly { readonly name: string; readonly arguments: string }[];
  readonly finishReason: string;
}

export interface LiveCase {
  readonly name: string;
  readonly request: ChatRequest;
  readonly replies: Change<LiveReply>;
  /** The facts of structure on which the replies differ. Only these fail the canary. */
  readonly differences: readonly ({ readonly name: string } & Change<string>)[];
  /** Faults that both replies have, such as a leaked control token. */
  readonly sharedFaults: readonly string[];
  readonly sameText: boolean;
}

/** How two running servers answer the same cases. */
export interface LiveReport {
  readonly version: 1;
  readonly command: "live";
  /** Every case has the same structure on both. */
  readonly ok: boolean;
  readonly sources: Change<string>;
  readonly models: Change<string>;
  readonly cases: readonly LiveCase[];
  /** What could not be compared, and why. */
  readonly skipped: readonly string[];
}
