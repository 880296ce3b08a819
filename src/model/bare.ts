import type { ModelFiles } from "./model.ts";
import { templateCopy } from "./template-copy.ts";
import { resolve } from "node:path";

interface BareOptions {
  readonly specialTokens?: Readonly<Record<string, string>> | undefined;
  readonly file?: string | undefined;
}

export function bareFiles(text: string, { specialTokens, file = "template.jinja" }: BareOptions = {}): ModelFiles {
  const path = resolve(file);
  return {
    kind: "template",
    path,
    folders: [],
    templates: [templateCopy({ label: "default", name: "default", role: "loaded", file: path, embedded: false, text })],
    specialTokens: specialTokens ?? { bos_token: "<s>", eos_token: "</s>" },
    placeholderTokens: specialTokens === undefined,
    fileHashes: {},
    stopLists: [],
    declaresAddBos: undefined,
    generationConfig: undefined,
    tokenizer: { available: false, absent: true, reason: "a bare template has no tokenizer" },
    oddities: [],
  };
}
