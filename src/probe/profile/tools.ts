import type { ChatRequest } from "../../chat/request.ts";
import { lostKeywords } from "../keywords.ts";
import { KEYWORD_SAMPLES, SAMPLES, SCHEMA_SAMPLES } from "../../conversation/samples.ts";
import { inDialect } from "../dialect.ts";
import type { ProfileValue } from "./keys.ts";
import type { Probe, Prober } from "../prober.ts";
import { equivalence, fact, fidelity, inMessage, ofKind, survival, worst, type Fact } from "./fact.ts";

function definitions(prober: Prober): Fact<ProfileValue<"tool_definitions">> {
  const shown = (conversation: ChatRequest) => survival(prober.probe(conversation), ofKind("tool"));
  const first = shown(SAMPLES.tools);
  if (first.value !== "kept") return first;
  const later = [SAMPLES.systemWithTools, SAMPLES.toolsInDialogue, SAMPLES.result, SAMPLES.answered].map(shown);
  const lost = later.find(({ value }) => value === "dropped");
  return lost ? fact(lost, "some-steps") : first;
}

function schemas(prober: Prober): Fact<ProfileValue<"tool_schemas">> {
  const shown = (conversation: ChatRequest) => survival(prober.probe(conversation), ofKind("schema"));
  const simple = shown(SAMPLES.tools);
  if (simple.value !== "kept") return fact(simple, simple.value);
  const all = Object.values(SCHEMA_SAMPLES).map(shown);
  const rejected = all.find(({ value }) => value === "rejected");
  const partial = all.find(({ value }) => value === "dropped");
  if (rejected) return fact(rejected, "rejected");
  if (partial) return fact(partial, "partial");
  return lostKeywords(prober).length > 0 ? fact(prober.probe(KEYWORD_SAMPLES.usual), "partial") : fact(simple, "whole");
}

function argumentForms(prober: Prober): Fact<ProfileValue<"tool_arguments">> {
  const asObject = prober.send(inDialect(SAMPLES.result, { ...prober.dialect, stringArguments: false }));
  const asString = prober.probe(SAMPLES.stringArguments);
  const works = (probe: Probe): boolean => fidelity(probe, ofKind("argument")).value === "kept";
  if (!works(asObject)) return fact(asObject, works(asString) ? "string" : "neither");
  // A string that is printed as it is, where an object gets another syntax, is not the call that the model knows.
  const [fromObject, fromString] = [asObject, asString].map(({ rendering }) => rendering?.text.replaceAll(/\s/g, ""));
  return fact(asString, fromObject === fromString ? "both" : "object");
}

export function toolFacts(prober: Prober) {
  const result = prober.probe(SAMPLES.result);
  const longId = prober.probe(SAMPLES.longId);
  const ids = longId.rendering ? "any" : "restricted";
  return {
    without_tools: survival(prober.send(inDialect(SAMPLES.plain, { ...prober.dialect, tools: false }))),
    tool_definitions: definitions(prober),
    tool_schemas: schemas(prober),
    tool_calls: survival(result.rendering ? result : prober.probe(SAMPLES.call), inMessage(1)),
    parallel_calls: survival(prober.probe(SAMPLES.parallelCalls), inMessage(1)),
    text_with_calls: survival(prober.probe(SAMPLES.spokenCall), inMessage(1)),
    earlier_text_with_calls: survival(prober.probe(SAMPLES.earlierSpokenCall), inMessage(1)),
    tool_arguments: argumentForms(prober),
    call_ids: fact(longId, result.rendering ? ids : "not-applicable"),
    tool_results: fidelity(prober.probe(SAMPLES.awkwardResult), inMessage(2)),
    result_parts: fidelity(prober.probe(SAMPLES.resultParts), inMessage(2)),
    tool_loop: worst("kept", survival(prober.probe(SAMPLES.answered)), survival(prober.probe(SAMPLES.toolLoop))),
    empty_tool_calls: equivalence(
      prober.probe(SAMPLES.dialogue),
      prober.probe(SAMPLES.emptyCalls),
      prober.probe(SAMPLES.nullCalls),
    ),
  };
}
