import type { ModelFolder } from "../../../model/model-folder.ts";
import type { Tokenizer } from "../../../model/tokenizer/tokenizer.ts";
import type { Severity } from "../../finding.ts";
import type { Metadata } from "../../../model/gguf/metadata.ts";

export interface FileContext {
  readonly folder: ModelFolder;
  /** The one that this folder defines, where we can reproduce it. */
  readonly tokenizer: Tokenizer | undefined;
}

export interface FileFault {
  /** Within the folder. */
  readonly file: string;
  readonly message: string;
  /** All that a review accepts. When any of it changes, the finding is a new one. */
  readonly accepted: unknown;
  readonly severity?: Severity;
}

export interface FileSearch {
  find(context: FileContext): FileFault[] | Promise<FileFault[]>;
  /** The same fault in a GGUF. */
  inHeader?(header: Metadata): Omit<FileFault, "file">[];
}
