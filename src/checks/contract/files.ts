// What the rules on a model's files share.
import { foldersOf, type OpenedFolder } from "../../model/folders.ts";
import type { Oddity } from "../../model/model.ts";
import type { Context, Fault } from "./rule.ts";

export const foldersIn = ({ prober }: Context): readonly OpenedFolder[] => foldersOf(prober.renderer.model.files);

/** The message is part of the key, so that a review does not outlast the value that it accepted. */
export function fileFault({ prefix, folder }: OpenedFolder, name: string, message: string, setting?: string): Fault {
  return { message, key: `${prefix}${message}`, site: { file: folder.file(name) }, about: { setting }, blocks: true };
}

/** Those of one kind that were noticed as the files were read. */
export function oddityFaults({ prober }: Context, kind: Oddity["rule"]): Fault[] {
  return prober.renderer.model.files.oddities
    .filter(({ rule }) => rule === kind)
    .map(({ file, message, setting }) => ({ message, key: message, site: { file }, about: { setting }, blocks: true }));
}
