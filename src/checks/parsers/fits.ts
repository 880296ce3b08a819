import { proberOf } from "../../probe/prober.ts";
import type { Subject } from "../../probe/subject.ts";
import { OWN_NAMES } from "../../servers/parsers/names.ts";
import { arePartners, type NamingServer, type Parser } from "../../servers/parsers/parser.ts";
import { REASONING_PARSERS } from "../../servers/parsers/reasoning-parsers.ts";
import type { OwnParsers } from "../../servers/parsers/response-template/parsers.ts";
import { TOOL_PARSERS } from "../../servers/parsers/tool-parsers.ts";
import { callTurns } from "./call-turns.ts";
import { reasoningVerdicts } from "./reasoning-fit.ts";
import { toolLoss } from "./tool-fit.ts";
import type { Verdict } from "./verdict.ts";
import type { Json } from "../../jinja/json.ts";
import type { Tokenizer } from "../../model/tokenizer/tokenizer.ts";
import { quote } from "../../jinja/visible.ts";
import type { Turn } from "./turn.ts";

/** How each known parser fares on a template's replies. */
export interface Fits {
  readonly tool: readonly Verdict<Parser>[];
  /** The partners of a tool parser that fits come first. */
  readonly reasoning: readonly Verdict<Parser>[];
  /** The replies with calls. Empty if the template writes none. */
  readonly calls: readonly Turn[];
  /** The template shows that the model reasons. */
  readonly reasons: boolean;
}

const NO_RESPONSE_TEMPLATE = "the tokenizer config has no response_template";

const known = new WeakMap<Subject, Promise<Fits>>();

export function fitsOf(subject: Subject): Promise<Fits> {
  const fits = known.get(subject) ?? tryParsers(subject);
  known.set(subject, fits);
  return fits;
}

async function tryParsers(subject: Subject): Promise<Fits> {
  // What a model writes does not depend on what a server does to requests.
  const model = subject.model.unserved;
  const prober = proberOf(model === subject.model ? subject : { ...subject, model });
  const own = await ownParsersOf(model.files.responseTemplate);
  const turns = callTurns(prober);
  const tool = withOwn(TOOL_PARSERS, own.tool, (parsers) =>
    parsers.map((parser) => ({ parser, loss: toolLoss(prober, turns, parser) })),
  );
  const reasoning = withOwn(REASONING_PARSERS, own.reasoning, (parsers) =>
    reasoningVerdicts(prober, turns[0], parsers),
  );
  const isPartner = ({ parser }: Verdict<Parser>): boolean =>
    tool.some((each) => !each.loss && arePartners(each.parser, parser));
  return {
    tool,
    reasoning: [...reasoning.filter(isPartner), ...reasoning.filter((each) => !isPartner(each))],
    calls: turns,
    reasons: prober.reasoning.toggle !== undefined || reasoning.some(({ loss }) => !loss || loss.turn),
  };
}

async function ownParsersOf(template: Json | undefined): Promise<OwnParsers> {
  if (template == null) return { tool: NO_RESPONSE_TEMPLATE, reasoning: NO_RESPONSE_TEMPLATE };
  // Few models have one, and its schema library is slow to load.
  return (await import("../../servers/parsers/response-template/parsers.ts")).ownParsers(template);
}

function withOwn<Kind extends Parser>(
  listed: readonly Kind[],
  own: Kind | string,
  judge: (parsers: readonly Kind[]) => Verdict<Parser>[],
): Verdict<Parser>[] {
  if (typeof own !== "string") return judge([...listed, own]);
  return [...judge(listed), { parser: OWN_NAMES, loss: { problem: own, since: 1 } }];
}

/** The names that `server` has for the parsers that fit, the best first. */
export function fittingNames(verdicts: readonly Verdict<Parser>[], server: NamingServer): string[] {
  return verdicts.flatMap(({ parser, loss }) => (loss ? [] : parser[server]));
}

/** The same verdicts, where vLLM also refuses a parser whose markers are not tokens of the vocabulary. */
export async function withVocabulary(
  verdicts: readonly Verdict<Parser>[],
  tokenizer: Tokenizer | undefined,
): Promise<readonly Verdict<Parser>[]> {
  if (!tokenizer) return verdicts;
  const judge = async ({ parser, loss }: Verdict<Parser>): Promise<Verdict<Parser>> => {
    for (const marker of loss && loss.degree !== "partial" ? [] : (parser.needs ?? [])) {
      const tokens = await tokenizer.tokenize(marker);
      if (tokens.some(({ start, end }) => end - start === marker.length)) continue;
      const problem = `vLLM refuses it, since ${quote(marker)} is not a token of the vocabulary, which may not be the one that the template was written for`;
      return { parser, loss: { problem, since: 2, degree: "refused" } };
    }
    return { parser, loss };
  };
  return Promise.all(verdicts.map(judge));
}
