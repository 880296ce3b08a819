import { applyEdits, modify, type JSONPath } from "jsonc-parser";
import type { Finding } from "../../checks/finding.ts";
import type { Json } from "../../jinja/json.ts";
import type { ModelFolder } from "../../model/model-folder.ts";
import type { Trial } from "../trial.ts";

/** A value to put in a JSON file. With none, the key is removed. */
export interface Setting {
  readonly file: string;
  readonly path: JSONPath;
  readonly value: Json | undefined;
}

export interface Described {
  readonly id: string;
  readonly summary: string;
  readonly rules: readonly string[];
  /** Which findings of those rules it is for. By default all are. */
  readonly takes?: (finding: Finding) => boolean;
  /** The fault is in the ids of ordinary prompts, so those must change. */
  readonly changesIds?: true;
}

export const hasRightValue = ({ about }: Finding): boolean => about?.setting !== undefined;

export const isFor = ({ rules, takes }: Described, finding: Finding): boolean =>
  rules.includes(finding.rule) && (takes?.(finding) ?? true);

/** A repair of the files beside the template, for a fault that has one right value. */
export interface FileRepair extends Described {
  readonly propose: (folder: ModelFolder, trial: Trial, findings: readonly Finding[]) => Setting[] | Promise<Setting[]>;
}

/** The rest of the file keeps its layout. */
export function withSetting(text: string, { path, value }: Pick<Setting, "path" | "value">): string {
  const indent = /^[ \t]+(?=")/m.exec(text.slice(0, 200))?.[0];
  const formattingOptions = { insertSpaces: indent !== "\t", tabSize: indent?.length ?? 2 };
  return applyEdits(text, modify(text, path, value, indent === undefined ? {} : { formattingOptions }));
}
