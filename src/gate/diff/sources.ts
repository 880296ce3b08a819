import { sourceDiff } from "../../probe/source-diff.ts";
import type { ModelFiles, TemplateCopy } from "../../model/model.ts";
import type { Change, DiffReport } from "../diff-report.ts";
import { mapChange } from "./change.ts";

export interface ChangedTemplate extends Change<TemplateCopy | undefined> {
  readonly label: string;
}

export function changedTemplates(files: Change<ModelFiles>): ChangedTemplate[] {
  const labels = new Set([...files.old.templates, ...files.new.templates].map(({ label }) => label));
  return [...labels]
    .map((label) => ({ label, ...mapChange(files, ({ templates }) => templates.find((copy) => copy.label === label)) }))
    .filter((pair) => pair.old?.pin !== pair.new?.pin);
}

/** One line for a copy that only repeats the template in use, whose own diff says the rest. */
function repeatedCopy(pair: ChangedTemplate, files: Change<ModelFiles>): string | undefined {
  const repeats = (copy: TemplateCopy, { templates }: ModelFiles): boolean =>
    (copy.role === "shadowed" || copy.role === "processor") &&
    templates.some(({ role, name, pin }) => role === "loaded" && name === copy.name && pin === copy.pin);
  const { old: before, new: after } = pair;
  if ((before && !repeats(before, files.old)) || (after && !repeats(after, files.new))) return undefined;
  const change = before ? (after ? "changed" : "removed") : "added";
  const side = before ? (after ? "each" : "the old") : "the new";
  return `${pair.label} ${change}: the same text as ${side} side's ${(before ?? after)?.name} template`;
}

export function templateDiff(pair: ChangedTemplate, files: Change<ModelFiles>): DiffReport["templates"][number] {
  const title = (copy: TemplateCopy | undefined): string =>
    copy ? `${copy.label} ${copy.pin.slice(0, 12)}` : "absent";
  return {
    label: pair.label,
    diff:
      repeatedCopy(pair, files) ??
      sourceDiff(pair.old?.text ?? "", pair.new?.text ?? "", [title(pair.old), title(pair.new)]),
    ...(pair.old && { old: pair.old.text }),
    ...(pair.new && { new: pair.new.text }),
  };
}

export function changedFiles(files: Change<ModelFiles>): DiffReport["files"] {
  // A GGUF and a folder keep the same things under other names.
  if ((files.old.kind === "gguf") !== (files.new.kind === "gguf")) return [];
  const [before, after] = [files.old.fileHashes, files.new.fileHashes];
  return Object.keys({ ...before, ...after })
    .filter((name) => before[name] !== after[name])
    .toSorted()
    .map((name) => ({ name, change: name in before ? (name in after ? "changed" : "removed") : "added" }));
}
