import type { LoadedModel } from "../model/loaded-model.ts";
import type { Answers, EngineCase } from "./engine.ts";
import type { Host } from "./host.ts";
import type { Program } from "./line-process.ts";

export interface Task<Settings> {
  readonly settings: Settings;
  readonly model: LoadedModel;
  readonly cases: readonly EngineCase[];
  /** The run's one host for this program. */
  readonly hostFor: (program: Program) => Host;
}

/** Throws a `ChatgateError` if the engine is missing or cannot be reached. */
export type Adapter<Settings> = (task: Task<Settings>) => Promise<Answers>;
