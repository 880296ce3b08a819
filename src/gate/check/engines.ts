import { ChatgateError } from "../../chat/errors.ts";
import { clockOf } from "../../conversation/clock.ts";
import { merged, type Outcome } from "../../checks/finding.ts";
import type { Golden } from "../../checks/golden/golden.ts";
import { checkParity } from "../../checks/parity/check.ts";
import { checkTokenPath } from "../../checks/token-path/check.ts";
import type { EngineRun } from "../../engines/engine.ts";
import { EnginePool } from "../../engines/pool.ts";
import type { EngineSettings } from "../../engines/settings.ts";
import { isTemplateless, type Member } from "../member.ts";
import { pastServer } from "../../probe/served.ts";

export interface EngineOutcome extends Outcome {
  readonly engines: readonly { readonly name: string; readonly version: string }[];
  /** Why an engine could not be used. */
  readonly errors: readonly string[];
}

export async function withPool<Result>(use: (pool: EnginePool) => Promise<Result>): Promise<Result> {
  const pool = new EnginePool();
  try {
    return await use(pool);
  } finally {
    await pool.close();
  }
}

/** A token path builds the prompt its own way; the other engines are given our template. */
export function isTokenPath(engine: EngineSettings): boolean {
  return "url" in engine || "path" in engine || "command" in engine;
}

/** For a model whose ids we cannot compute, the engine whose ids become the goldens'. */
export function idEngineOf(member: Member): EngineSettings | undefined {
  if (member.subject.model.tokenizer && !isTemplateless(member)) return undefined;
  return member.settings.engines.find((engine) => isTokenPath(engine) && engine.type !== "ollama");
}

export async function runEngine(pool: EnginePool, engine: EngineSettings, { subject }: Member): Promise<EngineRun> {
  const cases = subject.cases.map((each) => ({ name: each.name, request: each.request, now: clockOf(each) }));
  const run = await pool.run(engine, subject.model, cases);
  const reasons = [...run.results.values()].flatMap((result) => (result.status === "skipped" ? [result.message] : []));
  if (reasons.length < cases.length) return run;
  throw new ChatgateError(`the engine ${engine.name} skipped every case, so it checks nothing: ${reasons[0]}`);
}

/** `unsafe` says why the templates must not be given to other people's engines, if so. */
export async function compareEngines(
  pool: EnginePool,
  member: Member,
  engines: readonly EngineSettings[],
  unsafe: string | undefined,
): Promise<EngineOutcome> {
  const outcomes = await Promise.all(
    engines.map(async (engine): Promise<Partial<EngineOutcome> & Outcome> => {
      const check = isTokenPath(engine) ? "golden" : "parity";
      const skip = (reason: string): Outcome => ({ findings: [], skipped: [{ check, engine: engine.name, reason }] });
      if (check === "parity" && isTemplateless(member)) return { findings: [], skipped: [] };
      if (check === "parity" && unsafe !== undefined) return skip(unsafe);
      if (check === "golden" && !member.stored) return skip("there are no goldens to compare with");
      try {
        const asked = check === "parity" ? { ...member, subject: pastServer(member.subject) } : member;
        const run = await runEngine(pool, engine, asked);
        const outcome = await (check === "parity"
          ? checkParity(asked.subject, run)
          : checkTokenPath(member.subject, run, goldensFor(engine.name, member.stored?.goldens)));
        return { ...outcome, engines: [{ name: run.name, version: run.version }] };
      } catch (error) {
        if (!(error instanceof ChatgateError)) throw error;
        return { findings: [], skipped: [], errors: [error.message] };
      }
    }),
  );
  return {
    ...merged(outcomes),
    engines: outcomes.flatMap((outcome) => outcome.engines ?? []),
    errors: outcomes.flatMap((outcome) => outcome.errors ?? []),
  };
}

function goldensFor(engine: string, goldens: ReadonlyMap<string, Golden> = new Map()) {
  return new Map(
    [...goldens].map(([name, golden]) => [
      name,
      { ...golden, accepted: golden.accepted?.find((answer) => answer.engine === engine) },
    ]),
  );
}
