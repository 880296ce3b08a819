import type { Case } from "../../conversation/case.ts";
import type { ModelFiles } from "../../model/model.ts";
import { Trial, type Goal } from "../../repair/trial.ts";
import { downloadProgress, type Progress } from "../options.ts";
import { behind, chosenServer, type ServerOptions } from "../../servers/serve.ts";
import { FIX_PURPOSES, type FixPurpose } from "../../repair/repair.ts";
import { PORTABILITY_TARGETS, type PortabilityTarget } from "../../checks/portability/targets.ts";
import { Mender, type MadeRepair } from "../../repair/mend.ts";
import { leftFaults, type LeftFault } from "./left.ts";
import { openModel } from "../../model/open.ts";
import { chosenTransformers } from "../../chat/transformers.ts";
import { assertApart, DEFAULT_TEMPLATE_FILE, outputFiles, writeFiles } from "./output.ts";
import { BUILT_IN_CASES } from "../../conversation/built-in-cases.ts";
import { deployedCase } from "../../probe/served.ts";
import { overlayOf } from "./overlay.ts";
import { ChatgateError } from "../../chat/errors.ts";
import { quote } from "../../jinja/visible.ts";
import { suggestion } from "../../fleet/names.ts";
import { FILE_REPAIRS, REPAIRS } from "../../repair/repairs.ts";
import { COPY_REPAIRS } from "../../repair/files/copies.ts";
import { readRequests } from "../../fleet/requests/read.ts";
import { shellWord } from "../flags/shell.ts";
import { mkdtemp, rm } from "node:fs/promises";
import { tmpdir } from "node:os";
import { basename, join, resolve } from "node:path";

export interface FixOptions extends ServerOptions {
  /** The folder for the repaired files. Without one, nothing is written. */
  readonly output?: string | undefined;
  /** What the model is used for, besides `chat`. */
  readonly for?: FixPurpose | readonly FixPurpose[] | undefined;
  /** For `portable`. The default is every engine that the lint knows. */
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
  /** How many conversations the proof holds on. */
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
  const engines = chosen(options.engines ?? PORTABILITY_TARGETS, PORTABILITY_TARGETS, "an engine");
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
    engines: purposes.includes("portable") ? engines : [],
  };
  const mender = new Mender(new Trial({ model, cases, variables: {} }, goal), skipped);

  const scratch = await mkdtemp(join(tmpdir(), "chatgate-fix-"));
  try {
    await mender.mendCopies();
    await mender.mendTemplates(purposes);
    // Which token ends a turn is known only once the template is right.
    const overlay = overlayOf(opened.files, scratch);
    if (overlay) await mender.mendFiles(overlay);
    const left = await leftFaults(mender, skipped);
    const files = outputFiles(opened.files, mender.trial.subject.model.files, mender.files);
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
      commands: ggufCommands(opened.files, files, output ?? "."),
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
  const known = [...REPAIRS, ...FILE_REPAIRS, ...COPY_REPAIRS].flatMap(({ id, rules }) => [id, ...rules]);
  const names = [given ?? []].flat().map((name) => name.replace(/^(?:contract|portability)\//, ""));
  return new Set(chosen(names, [...new Set(known)], "a repair, or a rule that has one"));
}

async function ownCases(files: FixOptions["requests"]): Promise<Case[]> {
  const read = await Promise.all([files ?? []].flat().map((file) => readRequests(file)));
  return read.flat().map(({ place, request }) => ({ name: place, kind: "user", request }));
}

/** llama.cpp's own script, from the Python package `gguf`, copies the tensors. */
function ggufCommands({ kind, path }: ModelFiles, files: ReadonlyMap<string, string>, output: string): string[] {
  if (!path.endsWith(".gguf") && kind !== "gguf") return [];
  const [from, to] = [path, join(output, basename(path))].map(shellWord);
  if (files.size !== 1 || !files.has(DEFAULT_TEMPLATE_FILE)) return [];
  return [`gguf-new-metadata ${from} ${to} --chat-template-file ${shellWord(join(output, DEFAULT_TEMPLATE_FILE))}`];
}
