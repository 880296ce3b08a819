import { applyEdits, modify, type JSONPath } from "jsonc-parser";
import type { Json } from "../../jinja/json.ts";
import type { ModelFolder } from "../../model/model-folder.ts";
import type { Trial } from "../trial.ts";

/** A value to put in a JSON file. With none, the key is removed. */
export interface Setting {
  readonly file: string;
  readonly path: JSONPath;
  readonly value: Json | undefined;
}

/** A repair of the files beside the template, for a fault that has one right value. */
export interface FileRepair {
  readonly id: string;
  readonly summary: string;
  readonly rules: readonly string[];
  readonly propose: (folder: ModelFolder, trial: Trial) => Setting[] | Promise<Setting[]>;
}

/** The rest of the file keeps its layout. */
export function withSetting(text: string, { path, value }: Pick<Setting, "path" | "value">): string {
  const indent = /^[ \t]+(?=")/m.exec(text.slice(0, 200))?.[0];
  const formattingOptions = { insertSpaces: indent !== "\t", tabSize: indent?.length ?? 2 };
  return applyEdits(text, modify(text, path, value, indent === undefined ? {} : { formattingOptions }));
}
