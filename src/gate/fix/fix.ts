import type { Case } from "../../conversation/case.ts";
import { Trial, type Goal } from "../../repair/trial.ts";
import { downloadProgress, type Progress } from "../options.ts";
import { behind, chosenServer, type ServerOptions } from "../../servers/serve.ts";
import { FIX_PURPOSES, type FixPurpose } from "../../repair/repair.ts";
import { PORTABILITY_TARGETS, type PortabilityTarget } from "../../checks/portability/targets.ts";
import { Mender, type MadeRepair } from "../../repair/mend.ts";
import { leftFaults, type LeftFault } from "./left.ts";
import { openModel } from "../../model/open.ts";
import { chosenTransformers } from "../../chat/transformers.ts";
import { assertApart, outputFiles, writeFiles } from "./output.ts";
import { BUILT_IN_CASES } from "../../conversation/built-in-cases.ts";
import { deployedCase } from "../../probe/served.ts";
import { overlayOf } from "./overlay.ts";
import { ChatgateError } from "../../chat/errors.ts";
import { quote } from "../../jinja/visible.ts";
import { suggestion } from "../../fleet/names.ts";
import { FILE_REPAIRS, REPAIRS } from "../../repair/repairs.ts";
import { COPY_REPAIRS } from "../../repair/files/copies.ts";
import { readRequests } from "../../fleet/requests/read.ts";
import { ggufCommands } from "./gguf.ts";
import { configuredEngines } from "./engines.ts";
import { ggufFiles } from "../../model/gguf/gguf.ts";
import { HEADER_REPAIRS } from "../../repair/files/header.ts";
import { mkdtemp, rm } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join, resolve } from "node:path";

export interface FixOptions extends ServerOptions {
  /** The folder for the repaired files. Without one, nothing is written. */
  readonly output?: string | undefined;
  /** What the model is used for, besides `chat`. */
  readonly for?: FixPurpose | readonly FixPurpose[] | undefined;
  /** Whose engines `portable` is for. The default is the nearest chatgate.yaml. */
  readonly config?: string | undefined;
  /** For `portable`, in place of the config's. With neither, it is for every engine that the lint knows. */
  readonly engines?: readonly PortabilityTarget[] | undefined;
  /** Files of the user's own conversations, which are added to the proof. */
  readonly requests?: string | readonly string[] | undefined;
  /** Rules, as reports print them or by their last part, and repairs to leave out. */
  readonly skip?: string | readonly string[] | undefined;
  readonly progress?: Progress | undefined;
}

export interface FixReport {
  readonly version: 1;
  /** No fault for the chosen purposes is left. */
  readonly ok: boolean;
  readonly source: string;
  readonly output?: string | undefined;
  /** How many conversations the proof holds on: none, if nothing was repaired. */
  readonly conversations: number;
  readonly repairs: readonly MadeRepair[];
  readonly left: readonly LeftFault[];
  /** The text of each file that changed, by its name in the output folder. */
  readonly files: Readonly<Record<string, string>>;
  /** For a GGUF, the shell commands that make a repaired copy of it. */
  readonly commands: readonly string[];
}

/** Repairs what it can prove, and says what is left. It never writes to the source. */
export async function fix(source: string, options: FixOptions = {}): Promise<FixReport> {
  const { output, progress } = options;
  const purposes = chosen(options.for, FIX_PURPOSES, "a purpose");
  const isPortable = purposes.includes("portable");
  if (options.engines && !isPortable) throw new ChatgateError("an engine to port to needs the purpose portable");
  const engines = isPortable ? (options.engines ?? (await configuredEngines(source, options.config))) : [];
  const skipped = skippedIds(options.skip);
  const server = chosenServer(options);
  const opened = await openModel(source, {
    transformers: chosenTransformers(options),
    progress: downloadProgress(progress),
  });
  if (output !== undefined) assertApart(opened.files, resolve(output), []);
  const model = await behind(opened, server);
  const cases = [...BUILT_IN_CASES, ...(await ownCases(options.requests))].map((each) =>
    deployedCase(model, undefined, each),
  );
  const goal: Goal = {
    purposes: purposes.filter((each) => each !== "portable"),
    engines: chosen(engines, PORTABILITY_TARGETS, "an engine"),
  };
  const mender = new Mender(new Trial({ model, cases, variables: {} }, goal), skipped);

  const scratch = await mkdtemp(join(tmpdir(), "chatgate-fix-"));
  try {
    await mender.mendCopies();
    await mender.mendTemplates(purposes);
    // Which token ends a turn is known only once the template is right.
    const overlay = overlayOf(opened.files, scratch);
    if (overlay) await mender.mendFiles(overlay);
    const { header, path } = opened.files;
    if (header) await mender.mendHeader(header(), (metadata) => ({ ...opened.files, ...ggufFiles(path, metadata) }));
    const left = await leftFaults(mender, skipped);
    const repaired = mender.trial.subject.model.files;
    const files = outputFiles(opened.files, repaired, mender.files);
    const commands = ggufCommands(repaired, mender.header, files, output ?? ".");
    if (output !== undefined) {
      assertApart(opened.files, resolve(output), [...files.keys()]);
      await writeFiles(output, files);
    }
    return {
      version: 1,
      ok: left.length === 0,
      source,
      output,
      conversations: mender.made.length > 0 ? mender.proof.conversations.length : 0,
      repairs: mender.made,
      left,
      files: Object.fromEntries(files),
      commands,
    };
  } finally {
    await rm(scratch, { recursive: true, force: true });
  }
}

function chosen<Name extends string>(
  given: Name | readonly Name[] | undefined,
  known: readonly Name[],
  kind: string,
): Name[] {
  const names = [given ?? []].flat() as Name[];
  const unknown = names.find((name) => !known.includes(name));
  if (unknown === undefined) return names;
  throw new ChatgateError(`${quote(String(unknown))} is not ${kind}. ${suggestion(String(unknown), known)}`);
}

function skippedIds(given: FixOptions["skip"]): Set<string> {
  const known = [...REPAIRS, ...FILE_REPAIRS, ...COPY_REPAIRS, ...HEADER_REPAIRS].flatMap(({ id, rules }) => [
    id,
    ...rules,
  ]);
  const names = [given ?? []].flat().map((name) => name.replace(/^(?:contract|portability)\//, ""));
  return new Set(chosen(names, [...new Set(known)], "a repair, or a rule that has one"));
}

async function ownCases(files: FixOptions["requests"]): Promise<Case[]> {
  const read = await Promise.all([files ?? []].flat().map((file) => readRequests(file)));
  return read.flat().map(({ place, request }) => ({ name: place, kind: "user", request }));
}
