import { quote } from "../../jinja/visible.ts";
import type { Prober } from "../../probe/prober.ts";
import type { ReasoningFormat } from "../../servers/parsers/reasoning-formats.ts";
import type { ReasoningParser } from "../../servers/parsers/reasoning-parsers.ts";
import type { Split } from "../../servers/parsers/reply.ts";
import type { CallTurn } from "./call-turns.ts";
import { impliedReasoning, printedReasoning, surroundings, thoughtTurns, type ThoughtTurn } from "./reasoning-turns.ts";
import type { Loss, Verdict } from "./verdict.ts";

/** The replies to try a parser for `format` on, or why the template has none for it. */
export function repliesByFormat(
  prober: Prober,
  call: CallTurn | undefined,
): (format: ReasoningFormat | undefined) => readonly ThoughtTurn[] | Loss {
  const printed = printedReasoning(prober, call);
  const around = printed ? [] : surroundings(prober);
  const known = new Map<ReasoningFormat | undefined, readonly ThoughtTurn[] | Loss>();
  const learn = (format: ReasoningFormat | undefined): readonly ThoughtTurn[] | Loss => {
    const reasoned = printed ?? (format && impliedReasoning(prober, format, around));
    if (!reasoned) {
      const marker = format ? quote(format.open) : "reasoning";
      return { problem: `it finds no ${marker}, which the template neither writes nor removes`, since: 1 };
    }
    const ends = !format || reasoned.text.includes(format.close);
    if (!ends || (format?.sharedClose && !reasoned.text.includes(format.open))) {
      return { problem: "it finds no reasoning", turn: reasoned, since: 1 };
    }
    return thoughtTurns(prober, reasoned, { format, call });
  };
  return (format) => known.set(format, known.get(format) ?? learn(format)).get(format) ?? [];
}

export function reasoningVerdicts(
  prober: Prober,
  call: CallTurn | undefined,
  parsers: readonly ReasoningParser[],
): Verdict<ReasoningParser>[] {
  const repliesFor = repliesByFormat(prober, call);
  const tried = parsers.map((parser) => {
    const turns = repliesFor(parser.format);
    if ("problem" in turns) return { parser, loss: turns, brokenOff: undefined };
    const [closed, unclosed] = [turns.filter((turn) => !turn.brokenOff), turns.filter((turn) => turn.brokenOff)];
    return {
      parser,
      loss: headerLoss(parser, turns) ?? firstLoss(parser, closed),
      brokenOff: firstLoss(parser, unclosed),
    };
  });
  // No parser is asked to recover such a call, unless it was made for other calls and one for these would.
  const recoverable = tried.some(({ parser, loss, brokenOff }) => parser.callOpener && !loss && !brokenOff);
  return tried.map(({ parser, loss, brokenOff }) => ({
    parser,
    loss: loss ?? (recoverable && parser.callOpener ? brokenOff : undefined),
  }));
}

function headerLoss({ header }: ReasoningParser, [turn]: readonly ThoughtTurn[]): Loss | undefined {
  if (header === undefined || turn?.prompt.includes(header)) return undefined;
  return { problem: `it is for turns that start with ${quote(header)}`, since: 1 };
}

function firstLoss(parser: ReasoningParser, turns: readonly ThoughtTurn[]): Loss | undefined {
  for (const turn of turns) {
    const problem = lossOfReasoning(turn, parser.read(turn));
    if (problem === undefined) continue;
    const clause = turn.brokenOff
      ? `it expects calls to start with ${quote(parser.callOpener ?? "")}, and so loses one that the model starts without closing its reasoning`
      : `${turn.situation}, it ${problem}`;
    return { problem: clause, turn, degree: turn === turns[0] && !turn.brokenOff ? "near" : "partial", since: 2 };
  }
  return undefined;
}

export function lossOfReasoning(turn: Pick<ThoughtTurn, "reasoning" | "answer">, split: Split): string | undefined {
  if (split.reasoning.includes(turn.answer)) return "returns the answer as reasoning";
  if (turn.reasoning !== "" && split.content.includes(turn.reasoning)) return "leaves the reasoning in the answer";
  if (split.reasoning.trim() !== turn.reasoning) {
    return `reads the reasoning ${quote(turn.reasoning)} as ${quote(split.reasoning)}`;
  }
  return split.content.includes(turn.answer) ? undefined : "loses what follows the reasoning";
}
