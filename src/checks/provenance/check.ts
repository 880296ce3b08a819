import { normalizeNewlines } from "../../jinja/position.ts";
import type { TemplateCopy } from "../../model/model.ts";
import type { Finding } from "../finding.ts";
import { sourceDiff, sourceEdits } from "../../probe/source-diff.ts";
import { findingOf, type Rule } from "../rule.ts";
import { templateRemoved } from "./rules/template-removed.ts";
import { templateUnpinned } from "./rules/template-unpinned.ts";
import { copyDamaged } from "./rules/copy-damaged.ts";
import { templateChanged } from "./rules/template-changed.ts";
import { fileUnpinned } from "./rules/file-unpinned.ts";
import { fileRemoved } from "./rules/file-removed.ts";
import { fileChanged } from "./rules/file-changed.ts";
import type { Edition } from "../../edition.ts";

export interface PinnedTemplate {
  readonly label: string;
  readonly pin: string;
  /** The stored copy, unless it is gone. */
  readonly text: string | undefined;
}

type Hashes = Readonly<Record<string, string>>;

const short = (hash: string): string => hash.slice(0, 12);

export function provenanceFinding(rule: Rule, where: string, message: string, file: string): Finding {
  return findingOf(rule, { where, key: "", message, place: { file } });
}

export function checkTemplatePins(
  pinned: readonly PinnedTemplate[],
  copies: readonly TemplateCopy[],
  lockFile: string,
): Finding[] {
  const removed = pinned
    .filter(({ label }) => !copies.some((copy) => copy.label === label))
    .map(({ label, pin }) =>
      provenanceFinding(templateRemoved, label, `the ${label} template, pinned as ${short(pin)}, is gone`, lockFile),
    );
  const present = copies.flatMap((copy): Finding[] => {
    const { label, pin, file } = copy;
    const old = pinned.find((each) => each.label === label);
    if (!old) {
      const message = `the ${label} template (${short(pin)}) is new, and not pinned`;
      return [{ ...provenanceFinding(templateUnpinned, label, message, file), place: { file, template: label } }];
    }
    if (old.pin !== pin) return [changedTemplate(old, copy)];
    // People approve the copy in a pull request, so it has to be the text that the pin stands for.
    if (old.text === normalizeNewlines(copy.text)) return [];
    const message = `the lock's copy of the ${label} template is ${old.text === undefined ? "missing" : "not the pinned text"}`;
    return [provenanceFinding(copyDamaged, label, message, lockFile)];
  });
  return [...present, ...removed];
}

function changedTemplate(old: PinnedTemplate, { label, pin, file, text }: TemplateCopy): Finding {
  const message = `the ${label} template changed: pinned ${short(old.pin)}, now ${short(pin)}`;
  const finding = provenanceFinding(templateChanged, label, message, file);
  if (old.text === undefined) return finding;
  const line = Math.min(sourceEdits(old.text, text)[0]?.line ?? 1, text.split("\n").length);
  const diff = sourceDiff(old.text, text, [`pinned ${short(old.pin)}`, `now ${short(pin)}`]);
  return { ...finding, diff, place: { file, template: label, line, column: 1 } };
}

/** From a file's name in the lock, `pathOf` gives its absolute path and `sinceOf` the first edition that pins it. */
export function checkFilePins(
  pinned: Hashes,
  current: Hashes,
  pathOf: (name: string) => string,
  sinceOf: (name: string) => Edition = () => 1,
): Finding[] {
  const [before, after] = [new Map(Object.entries(pinned)), new Map(Object.entries(current))];
  return [...new Set([...before.keys(), ...after.keys()])].flatMap((name) => {
    const [was, is] = [before.get(name), after.get(name)];
    const finding = (rule: Rule, what: string): Finding[] => [
      provenanceFinding(rule, name, `${name} ${what}`, pathOf(name)),
    ];
    if (was === undefined) {
      const since = sinceOf(name);
      return finding(fileUnpinned, since === 1 ? "is new, and not pinned" : "is not pinned").map((each) => ({
        ...each,
        since,
      }));
    }
    if (is === undefined) return finding(fileRemoved, "was pinned, and is gone");
    return was === is ? [] : finding(fileChanged, `changed: pinned ${short(was)}, now ${short(is)}`);
  });
}
