import { ChatgateError } from "../../chat/errors.ts";
import { checkedManifest, readManifest, type Manifest } from "../../fleet/manifest.ts";
import type { Comparison } from "./comparison.ts";
import { examineFiles } from "./files.ts";
import type { VerifyOptions } from "./options.ts";
import { examineServer } from "./server.ts";

export interface VerifyResult {
  readonly version: 1;
  readonly ok: boolean;
  readonly name: string;
  readonly differences: readonly Comparison[];
  readonly matches: readonly Comparison[];
  /** Parts of the release that `ok` says nothing about, each with the reason. */
  readonly unchecked: readonly string[];
  readonly hint?: string | undefined;
}

/** Compares a deployed source, or the llama-server at a URL, with a manifest or the file that holds one. */
export async function verify(
  manifest: string | Manifest,
  source: string,
  options: VerifyOptions = {},
): Promise<VerifyResult> {
  const release =
    typeof manifest === "string" ? await readManifest(manifest) : checkedManifest(manifest, "the manifest");
  const examine = /^https?:\/\//i.test(source) ? examineServer : examineFiles;
  const { comparisons, unchecked, hint } = await examine(release, source, options);
  if (comparisons.length === 0)
    throw new ChatgateError(`the manifest of ${release.name} lists nothing that this source can show`);
  const differences = comparisons.filter(({ expected, actual }) => expected !== actual);
  return {
    version: 1,
    ok: differences.length === 0,
    name: release.name,
    differences,
    matches: comparisons.filter(({ expected, actual }) => expected === actual),
    unchecked: release.renderer ? [...unchecked, "the renderer, which is the application's own code"] : unchecked,
    hint,
  };
}
