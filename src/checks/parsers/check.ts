import { ChatgateError } from "../../chat/errors.ts";
import { spanAt } from "../../conversation/paths.ts";
import { quote } from "../../jinja/visible.ts";
import { fixedClock } from "../../conversation/clock.ts";
import { placeOf, type Place } from "../../probe/place.ts";
import type { Finding, Outcome } from "../finding.ts";
import type { Subject } from "../../probe/subject.ts";
import { fittingNames, NO_PARSER } from "./facts.ts";
import { REASONING_PARSER_NAMES, TOOL_PARSER_NAMES, type ParserNames } from "../../servers/parsers/names.ts";
import { reasoningFit } from "./reasoning-fit.ts";
import { toolFit } from "./tool-fit.ts";
import type { Fit, Turn } from "./turn.ts";

export interface ConfiguredParsers {
  readonly toolParser?: string | undefined;
  readonly reasoningParser?: string | undefined;
}

interface ParserKind<Format extends string> {
  readonly setting: string;
  readonly rule: string;
  readonly names: Record<Format, ParserNames>;
  readonly fit: (subject: Subject) => Fit<Format> | undefined;
}

const TOOLS = { setting: "tool_parser", rule: "tool-parser", names: TOOL_PARSER_NAMES, fit: toolFit };
const REASONING = {
  setting: "reasoning_parser",
  rule: "reasoning-parser",
  names: REASONING_PARSER_NAMES,
  fit: reasoningFit,
};

export function checkParsers(subject: Subject, { toolParser, reasoningParser }: ConfiguredParsers): Outcome {
  return {
    findings: [...misfit(subject, TOOLS, toolParser), ...misfit(subject, REASONING, reasoningParser)],
    skipped: [],
  };
}

function misfit<Format extends string>(
  subject: Subject,
  kind: ParserKind<Format>,
  name: string | undefined,
): Finding[] {
  if (name === undefined) return [];
  const format = formatNamed(kind, name);
  const fit = kind.fit(subject);
  const finding = { check: "expect", rule: kind.rule, severity: "high", key: name } as const;
  const lead = `${kind.setting} ${name} does not fit`;
  if (!fit) {
    const message = `${lead}: the template refuses or drops every tool call, so no parser does`;
    return [
      { ...finding, where: "default", message, repair: `Use a template that writes calls, or remove ${kind.setting}.` },
    ];
  }

  const loss = fit(format);
  if (!loss) return [];
  const { turn, problem } = loss;
  const { vllm, sglang } = fittingNames(kind.names, fit);
  const others = vllm === NO_PARSER ? "no known parser fits" : `these fit: ${vllm} (vLLM); ${sglang} (SGLang)`;
  const place = placeOfReply(subject, turn);
  return [
    {
      ...finding,
      where: place?.template ?? "default",
      message: `${lead}: it ${problem} in ${quote(turn.reply, 160)}; ${others}`,
      repair: `Start the server with a parser that fits and name it in ${kind.setting}, or correct the template.`,
      request: turn.request,
      ...(place && { place }),
    },
  ];
}

function formatNamed<Format extends string>({ setting, names }: ParserKind<Format>, name: string): Format {
  const known = (format: Format): boolean => [...names[format].vllm, ...names[format].sglang].includes(name);
  const format = (Object.keys(names) as Format[]).find(known);
  if (format === undefined) throw new ChatgateError(`${setting} ${quote(name)} is unknown; see docs/parsers.md`);
  return format;
}

/** The template text that prints the first of the assistant's own words, such as the function's name. */
function placeOfReply({ model }: Subject, { request, reply }: Turn): Place | undefined {
  if (reply === "") return undefined;
  const { text, spans } = model.trace(request, { now: fixedClock() });
  const start = text.lastIndexOf(reply);
  const own = spans.find(
    (span) => span.start >= start && span.origin.kind === "input" && span.origin.path[0] === "messages",
  );
  const span = own ?? spanAt(spans, start);
  return span && placeOf(model.select(request), span.site);
}
