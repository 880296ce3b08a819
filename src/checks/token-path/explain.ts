import { attempt } from "../../chat/attempt.ts";
import { stringifyJson } from "../../chat/json.ts";
import type { ChatRequest } from "../../chat/request.ts";
import type { EngineResult } from "../../engines/engine.ts";
import type { Rewrite } from "../../engines/rewrites.ts";
import type { LoadedModel } from "../../model/loaded-model.ts";
import { clockOf } from "../../conversation/clock.ts";
import { firstDifference } from "../../probe/difference.ts";
import type { Case } from "../../conversation/case.ts";

const MAX_CANDIDATES = 512;

interface Candidate {
  readonly request: ChatRequest;
  readonly used: readonly Rewrite[];
}

/** The fewest rewrites after which our own render is exactly the engine's result; none if no set of them does it. */
export async function provenRewrites(
  model: LoadedModel,
  testCase: Pick<Case, "request" | "now">,
  result: EngineResult,
  rewrites: readonly Rewrite[],
): Promise<readonly Rewrite[]> {
  const now = clockOf(testCase);
  const tried = new Set<string>();
  let partial: readonly Rewrite[] | undefined;
  for (const { request, used } of candidates(testCase.request, rewrites, now)) {
    const render = attempt(() => model.render(request, { now }));
    if ("refusal" in render) {
      if (result.status === "refused" && result.message.includes(render.refusal.message)) return used;
    } else if (!tried.has(render.value)) {
      tried.add(render.value);
      if (await gives(model, render.value, result)) return used;
      const ending = used.find((rewrite) => rewrite.ending)?.ending?.(testCase.request);
      const text = "text" in result ? result.text : undefined;
      if (ending && text?.startsWith(render.value) && text.endsWith(ending)) partial ??= used;
    }
  }
  return partial ?? [];
}

/** Every request that some of the rewrites make, in order of how many it takes. */
function candidates(request: ChatRequest, rewrites: readonly Rewrite[], now: Date): Candidate[] {
  let found = new Map<string, Candidate>([[stringifyJson(request), { request, used: [] }]]);
  for (const rewrite of rewrites) {
    const next = new Map(found);
    for (const earlier of found.values()) {
      const candidate = { request: rewrite.apply(earlier.request, now), used: [...earlier.used, rewrite] };
      const key = stringifyJson(candidate.request);
      if (candidate.used.length < (next.get(key)?.used.length ?? Infinity)) next.set(key, candidate);
    }
    found = new Map([...next].toSorted(([, a], [, b]) => a.used.length - b.used.length).slice(0, MAX_CANDIDATES));
  }
  return [...found.values()];
}

async function gives({ tokenizer }: LoadedModel, text: string, result: EngineResult): Promise<boolean> {
  if (result.status !== "rendered") return false;
  if (result.text === text) return true;
  // Text that a server decoded from its ids has been through the tokenizer's normalizer.
  if (!tokenizer || !result.ids || !text.isWellFormed()) return false;
  const ids = (await tokenizer.tokenize(text)).map(({ id }) => id);
  return firstDifference(ids, result.ids) === -1;
}
