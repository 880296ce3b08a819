import { foldersOf } from "../../../model/folders.ts";
import { sha256 } from "../../../model/hash.ts";
import type { LoadedModel } from "../../../model/loaded-model.ts";
import type { Finding, Outcome } from "../../finding.ts";
import { findingOf } from "../../rule.ts";
import { FILE_SECURITY_RULES } from "./rules.ts";

/** Looks for what the files beside the template do to words, in each folder that the model is read from. */
export async function auditFiles({ files }: LoadedModel): Promise<Outcome> {
  const findings: Finding[] = [];
  for (const { prefix, folder, tokenizer } of foldersOf(files)) {
    for (const rule of FILE_SECURITY_RULES) {
      for (const { file, accepted, ...said } of await rule.find({ folder, tokenizer })) {
        const key = sha256(JSON.stringify(accepted));
        findings.push(findingOf(rule, { ...said, where: prefix + file, key, place: { file: folder.file(file) } }));
      }
    }
  }
  return { findings, skipped: [] };
}
