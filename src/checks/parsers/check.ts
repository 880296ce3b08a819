import { ChatgateError } from "../../chat/errors.ts";
import { fixedClock } from "../../conversation/clock.ts";
import { quote } from "../../jinja/visible.ts";
import type { Place } from "../../probe/place.ts";
import type { Subject } from "../../probe/subject.ts";
import { OWN_PARSER } from "../../servers/parsers/names.ts";
import { namesIn, type NamingServer, type Parser } from "../../servers/parsers/parser.ts";
import { serverOf } from "../../servers/served-model.ts";
import type { Finding, Outcome } from "../finding.ts";
import { findingOf, type Rule } from "../rule.ts";
import { listed } from "./facts.ts";
import { fitsOf, fittingNames, withVocabulary } from "./fits.ts";
import { reasoningParser } from "./rules/reasoning-parser.ts";
import { toolParser } from "./rules/tool-parser.ts";
import type { Turn } from "./turn.ts";
import { lossText, type Loss, type Verdict } from "./verdict.ts";
import { unlessRefused } from "../../chat/attempt.ts";
import { QUESTION_TEXT } from "../../conversation/samples.ts";
import { placeOfSite, printedAt } from "../../probe/blame.ts";

export interface ConfiguredParsers {
  readonly toolParser?: string | undefined;
  readonly reasoningParser?: string | undefined;
}

interface Setting {
  readonly key: string;
  readonly rule: Rule;
  readonly name: string | undefined;
  readonly verdicts: readonly Verdict<Parser>[];
  /** The name in the other setting. */
  readonly beside: string | undefined;
}

export async function checkParsers(subject: Subject, configured: ConfiguredParsers): Promise<Outcome> {
  const { toolParser: forTools, reasoningParser: forReasoning } = configured;
  const { tool, reasoning } = await fitsOf(subject);
  const settings: Setting[] = [
    { key: "tool_parser", rule: toolParser, name: forTools, verdicts: tool, beside: forReasoning },
    { key: "reasoning_parser", rule: reasoningParser, name: forReasoning, verdicts: reasoning, beside: forTools },
  ];
  const findings = await Promise.all(settings.map((setting) => misfit(subject, setting)));
  return { findings: findings.flat(), skipped: [] };
}

async function misfit(subject: Subject, setting: Setting): Promise<Finding[]> {
  const { key, rule, name } = setting;
  if (name === undefined) return [];
  const server = serverOf(subject.model)?.name;
  const tokenizer = server === "vllm" ? subject.model.tokenizer : undefined;
  const verdicts = { vllm: await withVocabulary(setting.verdicts, tokenizer), sglang: setting.verdicts };
  const named = (each: NamingServer) => verdicts[each].find(({ parser }) => namesIn(each, parser).includes(name));
  const own = server === "vllm" || server === "sglang" ? named(server) : (named("vllm") ?? named("sglang"));
  if (!named("vllm") && !named("sglang"))
    throw new ChatgateError(`${key} ${quote(name)} is unknown; see docs/parsers.md`);
  const loss = own
    ? (own.loss ?? clash(setting))
    : { problem: `it is not a name that ${server} has`, since: 2 as const };
  if (!loss) return [];

  const [vllm, sglang] = [fittingNames(verdicts.vllm, "vllm"), fittingNames(verdicts.sglang, "sglang")];
  const others =
    vllm.length + sglang.length === 0
      ? "no known parser fits"
      : `these fit: ${listed(vllm)} (vLLM); ${listed(sglang)} (SGLang)`;
  const place = loss.turn && placeOfReply(subject, loss.turn);
  return [
    findingOf(rule, {
      key: name,
      where: place?.template ?? "default",
      message: `${key} ${name} does not fit: ${lossText(loss)}; ${others}`,
      since: loss.since,
      ...(loss.turn && { request: loss.turn.request }),
      ...(place && { place }),
    }),
  ];
}

function clash({ name, beside }: Setting): Loss | undefined {
  if (name !== OWN_PARSER || beside === undefined || beside === OWN_PARSER) return undefined;
  return { problem: `vLLM does not start with it beside ${beside}, only beside itself`, since: 1 };
}

/** The template text that prints the first of the assistant's own words, such as the function's name. */
function placeOfReply({ model: { unserved: model } }: Subject, { request, prompt }: Turn): Place | undefined {
  const trace = unlessRefused(() => model.trace(request, { now: fixedClock() }));
  if (!trace) return undefined;
  const start = trace.text.indexOf(QUESTION_TEXT) + QUESTION_TEXT.length + prompt.length;
  const own = trace.spans.find(
    (span) => span.start >= start && span.origin.kind === "input" && span.origin.path[0] === "messages",
  );
  return placeOfSite(printedAt({ copy: model.select(request), trace }, own?.start ?? start));
}
