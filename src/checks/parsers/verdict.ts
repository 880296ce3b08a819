import type { Edition } from "../../edition.ts";
import type { Turn } from "./turn.ts";
import { quote } from "../../jinja/visible.ts";

/** Why a parser does not fit. */
export interface Loss {
  /** A clause, such as "it finds no call". */
  readonly problem: string;
  /** The reply that shows it. */
  readonly turn?: Turn;
  /** `partial`: it reads the most usual reply, and fails on others. `near`: it is for this format, yet cannot be used. */
  readonly degree?: "partial" | "near";
  /** The first edition whose check could see it. */
  readonly since: Edition;
}

export interface Verdict<Parser> {
  readonly parser: Parser;
  /** Undefined where it fits. */
  readonly loss: Loss | undefined;
}

export function lossText({ problem, turn }: Loss): string {
  return turn ? `${problem} in ${quote(turn.text, 160)}` : problem;
}
