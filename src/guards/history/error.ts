import { BaseError } from "../../jinja/base-error.ts";

export type HistoryProblem =
  | "unknown-role"
  | "misplaced-system"
  | "unmergeable-system"
  | "unknown-form"
  | "malformed-call"
  | "leading-result"
  | "empty-result"
  | "result-without-call"
  | "control-token"
  | "not-carried";

/** A conversation that `guardHistory` refuses. */
export class HistoryError extends BaseError {
  override name = "HistoryError";
  readonly code: HistoryProblem;
  /** The message's position in the request as it was given. Undefined when the fault is in `tools` or `documents`. */
  readonly index: number | undefined;

  constructor(code: HistoryProblem, index: number | undefined, problem: string) {
    super(index === undefined ? problem : `messages[${index}]: ${problem}`);
    this.code = code;
    this.index = index;
  }
}
