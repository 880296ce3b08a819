import { ChatgateError } from "../../chat/errors.ts";
import { stringifyJson } from "../../chat/json.ts";
import type { OwnAnswer } from "../../checks/golden/answers.ts";
import type { AcceptedAnswer, Answer, Golden } from "../../checks/golden/golden.ts";
import { engineDifference } from "../../checks/token-path/compare.ts";
import type { EngineResult, EngineRun } from "../../engines/engine.ts";
import type { Member } from "../member.ts";

function sameAnswer(a: Answer, b: Answer): boolean {
  return a.text === b.text && a.error === b.error && a.ids?.join() === b.ids?.join();
}

export function sameGolden(a: Golden, b: Golden): boolean {
  return sameAnswer(a, b) && a.now === b.now && stringifyJson(a.request) === stringifyJson(b.request);
}

/** Today's goldens. `idRun` supplies the ids of a model whose own we cannot compute. */
export function newGoldens(
  { subject, stored }: Member,
  answers: ReadonlyMap<string, OwnAnswer>,
  idRun: EngineRun | undefined,
): Map<string, Golden> {
  const goldens = subject.cases.map(({ name, request, now }): [string, Golden] => {
    const own = answers.get(name);
    const theirs = idRun && answerOf(idRun, name);
    const { text, ids, error } = own ?? { error: theirs?.error };
    const golden = { request, now, text, ids: error === undefined ? (ids ?? theirs?.ids) : undefined, error };
    // An engine's accepted answer goes when ours moves, or a server with a stale template would still pass.
    const old = stored?.goldens.get(name);
    return [name, old && sameGolden(old, golden) ? old : golden];
  });
  return new Map(goldens);
}

/** Stores an engine's own answer beside each golden that it differs from. */
export function withAccepted(
  goldens: ReadonlyMap<string, Golden>,
  run: EngineRun,
  reason: string,
): Map<string, Golden> {
  const updated = [...goldens].map(([name, golden]): [string, Golden] => {
    const { accepted: all = [] } = golden;
    const answer = answerOf(run, name);
    const old = all.find(({ engine }) => engine === run.name);
    const accepted: AcceptedAnswer[] = all.filter((each) => each !== old);
    if (answer && engineDifference(run.results.get(name) as EngineResult, golden)) {
      accepted.push(old && sameAnswer(old, answer) ? old : { engine: run.name, reason, ...answer });
    }
    return [name, { ...golden, accepted: accepted.toSorted((a, b) => (a.engine < b.engine ? -1 : 1)) }];
  });
  return new Map(updated);
}

function answerOf(run: EngineRun, name: string): Answer | undefined {
  const result = run.results.get(name);
  if (result?.status === "crashed") {
    throw new ChatgateError(`${run.name} failed on the case ${name}, so nothing was recorded: ${result.message}`);
  }
  if (result?.status === "rendered") return { text: result.text, ids: result.ids };
  return result?.status === "refused" ? { error: result.message } : undefined;
}
