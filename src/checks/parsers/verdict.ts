import type { Edition } from "../../edition.ts";
import type { Turn } from "./turn.ts";
import { quote } from "../../jinja/visible.ts";

/** Why a parser does not fit. */
export interface Loss {
  /** A clause, such as "it finds no call". */
  readonly problem: string;
  /** The reply that shows it. */
  readonly turn?: Turn;
  /**
   * Absent where the parser is for another format.
   * - `partial`: it reads the most usual reply, and fails on others.
   * - `near`: it fails on that one too.
   * - `refused`: the server does not start with it.
   */
  readonly degree?: "partial" | "near" | "refused";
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
