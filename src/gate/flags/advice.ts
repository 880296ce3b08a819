import type { Fits } from "../../checks/parsers/fits.ts";
import type { Prober } from "../../probe/prober.ts";
import type { Server } from "../../servers/server.ts";

export type Topic = "server" | "template" | "content-format" | "tool-parser" | "reasoning-parser" | "stop-tokens";

export interface LaunchFlag {
  readonly topic: Topic;
  /** Such as `--tool-call-parser`. */
  readonly flag: string;
  /** Not quoted. A switch has none. */
  readonly value?: string;
  readonly reason: string;
}

/** What no flag says: why none is given, or what stays wrong in spite of them. */
export interface LaunchNote {
  readonly topic: Topic;
  /** A warning asks for action. */
  readonly level: "note" | "warning";
  readonly message: string;
}

/** @internal */
export type Advice = LaunchFlag | LaunchNote;

/** @internal */
export interface Launch {
  readonly server: Server;
  /** Of the model with no server before it. */
  readonly prober: Prober;
  readonly fits: Fits;
}

export const note = (topic: Topic, message: string): LaunchNote => ({ topic, level: "note", message });
export const warning = (topic: Topic, message: string): LaunchNote => ({ topic, level: "warning", message });
