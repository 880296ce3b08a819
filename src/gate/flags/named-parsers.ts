// The one best tool parser and reasoning parser, for a server that has them by name.
import { withVocabulary } from "../../checks/parsers/fits.ts";
import { lossText, type Verdict } from "../../checks/parsers/verdict.ts";
import { OWN_PARSER } from "../../servers/parsers/names.ts";
import { arePartners, type NamingServer, type Parser } from "../../servers/parsers/parser.ts";
import { note, warning, type Advice, type Launch } from "./advice.ts";

interface Candidate extends Verdict<Parser> {
  readonly name: string;
}

const TOOLS = {
  topic: "tool-parser",
  flag: "--tool-call-parser",
  does: "reads back every call that the template writes",
  partly: "reads back a simple call",
} as const;

const REASONING = {
  topic: "reasoning-parser",
  flag: "--reasoning-parser",
  does: "separates the reasoning from the answer and from a call",
  partly: "reads the reply to a request that sets no switch",
} as const;

export async function namedParserAdvice({ prober, fits }: Launch, server: NamingServer): Promise<Advice[]> {
  const candidates = async (verdicts: readonly Verdict<Parser>[]): Promise<Candidate[]> =>
    (await withVocabulary(verdicts, server === "vllm" ? prober.renderer.model.tokenizer : undefined)).flatMap(
      (verdict) => verdict.parser[server].slice(0, 1).map((name) => ({ ...verdict, name })),
    );
  const [tools, reasonings] = await Promise.all([candidates(fits.tool), candidates(fits.reasoning)]);
  const { tool, reasoning } = bestPair(bestOf(tools), bestOf(reasonings));
  const { toggle } = prober.reasoning;
  const positions = toggle === undefined ? "" : `, with ${toggle} on, off and unset`;
  const automatic = {
    topic: TOOLS.topic,
    flag: "--enable-auto-tool-choice",
    reason: "lets the model choose to call a tool",
  };
  return [
    ...(tool && server === "vllm" ? [automatic] : []),
    ...(tool ? chosen(TOOLS, tool, tools, server) : [noToolParser(tools, fits.calls.length > 0)]),
    ...(reasoning
      ? chosen({ ...REASONING, does: REASONING.does + positions }, reasoning, reasonings, server)
      : [noReasoningParser(reasonings, fits.reasons)]),
    ...(server === "vllm" ? caveats(tool, reasoning) : []),
  ];
}

/** Those that fit, or else those that fit in part. */
function bestOf(candidates: readonly Candidate[]): Candidate[] {
  const fitting = candidates.filter(({ loss }) => !loss);
  return fitting.length > 0 ? fitting : candidates.filter(({ loss }) => loss?.degree === "partial");
}

const isOwn = (candidate: Candidate | undefined): boolean => candidate?.name === OWN_PARSER;

/** A pair that was made to go together comes first. vLLM takes `hf` beside no other parser. */
function bestPair(tools: readonly Candidate[], reasonings: readonly Candidate[]) {
  const pairs = tools.flatMap((tool) => reasonings.map((reasoning) => ({ tool, reasoning })));
  const [tool] = tools;
  return (
    pairs.find((pair) => arePartners(pair.tool.parser, pair.reasoning.parser)) ??
    pairs.find((pair) => isOwn(pair.tool) === isOwn(pair.reasoning)) ?? {
      tool,
      reasoning: tool ? undefined : reasonings[0],
    }
  );
}

function chosen(
  { topic, flag, does, partly }: Record<"flag" | "does" | "partly", string> & Pick<Advice, "topic">,
  candidate: Candidate,
  candidates: readonly Candidate[],
  server: NamingServer,
): Advice[] {
  const { name, loss } = candidate;
  const others = candidates.flatMap((each) => (each.loss ? [] : each.parser[server])).filter((other) => other !== name);
  const passedOver = candidates
    .slice(0, candidates.indexOf(candidate))
    .filter((each) => each.loss?.degree === "refused");
  const source = isOwn(candidate) ? "follows the model's own response_template, and " : "";
  const reason = loss
    ? `no parser fits in full; this is the closest, and ${partly}`
    : `${source}${does}${others.length > 0 ? `; so would ${others.join(", ")}` : ""}`;
  return [
    { topic, flag, value: name, reason },
    ...(loss ? [warning(topic, `${name} does not fit in full: ${lossText(loss)}`)] : []),
    ...passedOver.map((each) => warning(topic, `${each.name} would come first, but ${each.loss?.problem}`)),
  ];
}

function caveats(tool: Candidate | undefined, reasoning: Candidate | undefined): Advice[] {
  const said = (topic: Advice["topic"], each: Candidate | undefined): Advice[] =>
    each?.parser.caveat ? [warning(topic, `${each.name}: ${each.parser.caveat}`)] : [];
  return [...said(TOOLS.topic, tool), ...(reasoning?.name === tool?.name ? [] : said(REASONING.topic, reasoning))];
}

function nearest(candidates: readonly Candidate[]): string {
  const near = candidates.find(({ loss }) => loss?.degree !== undefined);
  return near?.loss ? `; the closest is ${near.name}, but ${lossText(near.loss)}` : "";
}

function noToolParser(candidates: readonly Candidate[], writesCalls: boolean): Advice {
  const closest = nearest(candidates);
  return writesCalls || closest !== ""
    ? warning(TOOLS.topic, `no tool parser fits${closest || ": none reads the calls that the template writes"}`)
    : note(TOOLS.topic, "no tool parser fits: the template writes no tool calls");
}

function noReasoningParser(candidates: readonly Candidate[], reasons: boolean): Advice {
  const { topic } = REASONING;
  const [fitting] = bestOf(candidates);
  if (fitting)
    return warning(topic, `${fitting.name} reads the reasoning, but vLLM takes ${OWN_PARSER} only beside itself`);
  return reasons
    ? warning(topic, `no reasoning parser fits, so reasoning will be part of the answer${nearest(candidates)}`)
    : note(topic, "no reasoning parser is needed: the template marks no reasoning");
}
