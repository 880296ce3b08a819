import { parseJson, stringifyJson } from "../../chat/json.ts";
import type { Subject } from "../../probe/subject.ts";
import { cached } from "../../model/cache.ts";
import type { Analysis, AnalysisOptions } from "../../checks/offline.ts";
import { serverOf } from "../../servers/served-model.ts";

/** The key holds all that `analyse` is given, so a hit cannot differ from a fresh run. */
export async function analysisOf(subject: Subject, options: AnalysisOptions): Promise<Analysis> {
  const { model, cases, variables } = subject;
  const tokenizer = model.tokenizer?.key ?? model.files.tokenizer;
  const key = stringifyJson({
    files: { ...model.files, tokenizer },
    server: serverOf(model)?.name,
    cases,
    variables,
    options,
  });
  const json = await cached("analysis", [key], async () => {
    const { analyse } = await import("../../checks/offline.ts");
    return stringifyJson(await analyse(subject, options));
  });
  return parseJson(json) as unknown as Analysis;
}
