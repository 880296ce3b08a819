import { ChatgateError } from "../../chat/errors.ts";
import { shownPath } from "../../fleet/files.ts";
import { normalizeNewlines } from "../../jinja/position.ts";
import { Thread } from "../../model/thread.ts";
import { serverOf } from "../../servers/served-model.ts";
import { remarksOn } from "../check/model-report.ts";
import { downloadProgress, type Progress } from "../options.ts";
import { listedCases, readConversation, saveCase } from "./conversations.ts";
import { listen, type DevServer } from "./http.ts";
import { previewOf, rehearse } from "./preview.ts";
import type { Handlers } from "./protocol.ts";
import { isWritable, saveTemplate, storedText } from "./stored-template.ts";
import { openWorkbench, type Workbench, type WorkbenchOptions } from "./workbench.ts";
import type { Job, JobResult } from "./worker.ts";

export interface DevOptions extends WorkbenchOptions {
  /** A free one, by default. */
  readonly port?: number | undefined;
  readonly progress?: Progress | undefined;
}

/** Serves a page on which a template is edited, until it is closed. `source` is a source or a model of the fleet. */
export async function dev(source: string, { port, progress, ...options }: DevOptions = {}): Promise<DevServer> {
  let bench = await openWorkbench(source, options, { whole: true, progress: downloadProgress(progress) });
  const { copy } = bench;
  const { files, tokenizer } = bench.subject.model;
  // Loads the vocabulary, which the first keystroke would otherwise wait for.
  await tokenizer?.tokenize("");
  const original = normalizeNewlines(copy.text);
  const canSave = isWritable(files, copy);
  const stored = (): string => (canSave ? storedText(copy) : original);

  const thread = new Thread<Job, JobResult>("gate/dev/worker");
  let revision = 0;
  let isIdle = true;
  const checked = (task: Job["task"]) => async (question: Pick<Job, "text" | "only">) => {
    const result = await thread.ask({ task, source, options, revision, original, ...question });
    if ("error" in result) throw new ChatgateError(result.error);
    return result;
  };
  // Two tabs may save at once, and the second must see what the first wrote.
  let saving: Promise<unknown> = Promise.resolve();

  const handlers: Handlers = {
    open: async () => {
      const place = { file: shownPath(copy.file), label: copy.label, canSave };
      return { ...place, original, text: stored(), remarks: remarksOf(bench), cases: listedCases(bench) };
    },
    stored: async () => ({ text: stored() }),
    preview({ text, conversation }) {
      if (text !== original) isIdle = false;
      return previewOf(bench, text, conversation);
    },
    findings: checked("findings"),
    changes: checked("changes"),
    repairs: checked("repairs"),
    async save({ text, base }) {
      if (!canSave) throw new ChatgateError(`${source} cannot be changed in place; download the template instead`);
      const saved = saving.then(() => saveTemplate(copy, text, base));
      saving = saved.catch(() => undefined);
      return { saved: await saved };
    },
    async saveCase({ name, conversation }) {
      const file = await saveCase(bench, name, conversation);
      const { request } = readConversation(bench, conversation);
      const cases = [...bench.subject.cases, { name, kind: "user", request, file } as const];
      bench = { ...bench, subject: { ...bench.subject, cases } };
      revision++;
      return { file: shownPath(file), cases: listedCases(bench) };
    },
  };
  const server = await listen(handlers, port);
  // What goes wrong here goes wrong for the page too, which shows it.
  const rehearsal = rehearse(bench, () => isIdle).catch(() => undefined);
  return {
    url: server.url,
    async close() {
      isIdle = false;
      await rehearsal;
      await server.close();
      await thread.close();
      await tokenizer?.release();
    },
  };
}

function remarksOf({ subject: { model }, purposes = [], member }: Workbench): string[] {
  const server = serverOf(model);
  return [
    ...(member ? [`the model ${member.settings.name}`] : []),
    ...(server ? [`as ${server.name}`] : []),
    ...(purposes.length > 0 ? [`for ${purposes.join(", ")}`] : []),
    ...remarksOn(model),
  ];
}
