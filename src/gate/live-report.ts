import type { ChatRequest } from "../chat/request.ts";
import type { Completion } from "../engines/completions.ts";
import type { Change } from "./diff-report.ts";

export interface LiveCase {
  readonly name: string;
  readonly request: ChatRequest;
  readonly replies: Change<Completion>;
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
  /** The name that each server knows its model by. */
  readonly served: Change<string>;
  readonly cases: readonly LiveCase[];
  /** What could not be compared, and why. */
  readonly skipped: readonly string[];
}
