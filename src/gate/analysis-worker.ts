// The other side of analysis-threads.ts.
import { parseJson, stringifyJson } from "../chat/json.ts";
import { analyse, type AnalysisOptions } from "../checks/offline.ts";
import { LoadedModel } from "../model/loaded-model.ts";
import type { ModelFiles } from "../model/model.ts";
import { answerEach } from "../model/thread.ts";
import type { Subject } from "../probe/subject.ts";

type Job = [Omit<Subject, "model"> & { model: ModelFiles }, AnalysisOptions];

answerEach(async (json: string) => {
  const [subject, options] = parseJson(json) as unknown as Job;
  return [stringifyJson(await analyse({ ...subject, model: new LoadedModel(subject.model) }, options))];
});
