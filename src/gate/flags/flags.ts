import { attempt, valueOf } from "../../chat/attempt.ts";
import { ChatgateError } from "../../chat/errors.ts";
import { fitsOf } from "../../checks/parsers/fits.ts";
import { SAMPLES } from "../../conversation/samples.ts";
import type { ModelFiles, TemplateCopy } from "../../model/model.ts";
import { openModel } from "../../model/open.ts";
import { proberOf } from "../../probe/prober.ts";
import { NO_SERVER, SERVER_NAMES, type ServerName } from "../../servers/names.ts";
import { chosenServer, serverNamed, type LoadOptions } from "../../servers/serve.ts";
import { downloadProgress, type Progress } from "../options.ts";
import { note, warning, type Advice, type Launch, type LaunchFlag, type LaunchNote } from "./advice.ts";
import { derivedParserAdvice } from "./derived-parsers.ts";
import { namedParserAdvice } from "./named-parsers.ts";
import { shellWord } from "./shell.ts";
import { stopAdvice } from "./stop-tokens.ts";
import { contentFormatAdvice, templateAdvice } from "./template.ts";
import type { Server } from "../../servers/server.ts";

export interface FlagsOptions extends LoadOptions {
  readonly progress?: Progress | undefined;
}

export interface LaunchFlags {
  readonly version: 1;
  /** False if the server cannot use the template, so that no flags would help. */
  readonly ok: boolean;
  readonly source: string;
  /** `tested` says that the flags were compared with that release of the real program. */
  readonly server: { readonly name: ServerName; readonly version: string; readonly tested: boolean };
  readonly flags: readonly LaunchFlag[];
  readonly notes: readonly LaunchNote[];
  /** The flags and their values, to give to a process. */
  readonly args: readonly string[];
  /** The same, quoted for a shell. */
  readonly line: string;
}

/** The launch flags that fit a model on one server, each with its reason. */
export async function flags(source: string, options: FlagsOptions = {}): Promise<LaunchFlags> {
  const name = chosenServer(options);
  if (name === undefined || name === NO_SERVER) {
    const lead =
      name === undefined ? "launch flags depend on the server" : `${NO_SERVER} is no server, and has no launch flags`;
    throw new ChatgateError(`${lead}; choose one with --as: ${SERVER_NAMES.join(", ")}`);
  }
  const { directory, template, tokenizer, progress } = options;
  const model = await openModel(source, { directory, template, tokenizer, progress: downloadProgress(progress) });
  const subject = { model, cases: [], variables: {} };
  const prober = proberOf(subject);
  const copy = prober.renderer.selected(SAMPLES.plain) ?? prober.renderer.selected(SAMPLES.tools);
  if (!copy) throw new ChatgateError(`${source} has no chat template to choose flags by; give one with --template`);

  const server = await serverNamed(name);
  const { ok, advice } = await advise({ server, prober, fits: await fitsOf(subject) }, copy);
  const given = advice.filter((each) => "flag" in each);
  const args = given.flatMap(({ flag, value }) => (value === undefined ? [flag] : [flag, value]));
  return {
    version: 1,
    ok,
    source,
    server: { name, version: server.version, tested: server.tested },
    flags: given,
    notes: [...caveats(server, model.files), ...advice.filter((each) => "message" in each)],
    args,
    line: args.map(shellWord).join(" "),
  };
}

function caveats(server: Server, files: ModelFiles): LaunchNote[] {
  const untested = `untested: these flags follow the source of ${server.name}, and were never run against it`;
  const doubt = server.doubt?.(files);
  return [
    ...(server.tested ? [] : [warning("server", untested)]),
    ...(doubt === undefined ? [] : [note("template", doubt)]),
  ];
}

async function advise(launch: Launch, copy: TemplateCopy): Promise<{ ok: boolean; advice: Advice[] }> {
  const { server, prober } = launch;
  const { files } = prober.renderer.model;
  const builder = server.bypass?.(files);
  const loaded = attempt(() => server.load(copy, files));
  const refusal = builder === undefined && "refusal" in loaded ? loaded.refusal : prober.renderer.overload?.refusal;
  if (refusal)
    return { ok: false, advice: [warning("template", `${server.name} cannot use the template: ${refusal.message}`)] };

  const parsers =
    server.name === "llama-server"
      ? derivedParserAdvice(launch, valueOf(loaded))
      : await namedParserAdvice(launch, server.name);
  if (builder !== undefined) {
    const message = `no flag for the template or the stop tokens: ${server.name} builds this model's prompts with ${builder}`;
    return { ok: true, advice: [...parsers, note("template", message)] };
  }
  const format = server.name === "vllm" ? [contentFormatAdvice(launch, copy)] : [];
  return { ok: true, advice: [...parsers, ...templateAdvice(launch, copy), ...format, ...(await stopAdvice(launch))] };
}
