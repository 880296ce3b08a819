import type { ChatRequest } from "../chat/request.ts";
import type { Rewrite } from "./rewrites.ts";
import type { EngineSettings } from "./settings.ts";

export interface EngineCase {
  readonly name: string;
  readonly request: ChatRequest;
  readonly now: Date;
}

export interface Rendered {
  readonly status: "rendered";
  readonly text?: string | undefined;
  readonly ids?: readonly number[] | undefined;
}

export interface NotRendered {
  /** `refused`: the engine's own error. `skipped`: it cannot express the case. `crashed`: it hung, died or talked nonsense. */
  readonly status: "refused" | "skipped" | "crashed";
  readonly message: string;
  /** The template line that the engine failed on. */
  readonly line?: number | undefined;
}

export type EngineResult = Rendered | NotRendered;

/** What an adapter gives: one result per case, in order. */
export interface Answers {
  readonly version: string;
  readonly results: readonly EngineResult[];
  /** Why its answers may not be what production gives. */
  readonly limit?: string | undefined;
  /** The cases on which the first edition, which asked in another way, would have got another answer. */
  readonly moved?: readonly string[] | undefined;
  /** What this engine may do to a request before it renders, in the order it would do so. */
  readonly rewrites?: readonly Rewrite[] | undefined;
}

export interface EngineRun extends Omit<Answers, "results"> {
  readonly name: string;
  readonly type: EngineSettings["type"];
  /** By case name. */
  readonly results: ReadonlyMap<string, EngineResult>;
}
