import { foldersOf } from "../../../model/folders.ts";
import { sha256 } from "../../../model/hash.ts";
import type { LoadedModel } from "../../../model/loaded-model.ts";
import type { Finding, Outcome } from "../../finding.ts";
import type { FileFault } from "./rule.ts";
import { findingOf, type Rule } from "../../rule.ts";
import { FILE_SECURITY_RULES } from "./rules.ts";

/** Looks for what the files beside the template do to words, in each folder that the model is read from. */
export async function auditFiles({ files }: LoadedModel): Promise<Outcome> {
  const findings: Finding[] = [];
  for (const { prefix, folder, tokenizer } of foldersOf(files)) {
    for (const rule of FILE_SECURITY_RULES) {
      for (const fault of await rule.find({ folder, tokenizer }))
        findings.push(reported(rule, fault, prefix + fault.file, folder.file(fault.file)));
    }
  }
  const header = files.header?.();
  for (const rule of FILE_SECURITY_RULES) {
    for (const fault of (header && rule.inHeader?.(header)) ?? [])
      findings.push(reported(rule, fault, "gguf", files.path));
  }
  return { findings, skipped: [] };
}

function reported(rule: Rule, fault: Omit<FileFault, "file">, where: string, file: string): Finding {
  const { message, accepted, severity = rule.severity } = fault;
  return findingOf(rule, { message, severity, where, key: sha256(JSON.stringify(accepted)), place: { file } });
}
