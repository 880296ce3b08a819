import type { Manifest } from "../../fleet/manifest.ts";
import type { JsonObject } from "../../jinja/json.ts";
import type { LoadedModel } from "../../model/loaded-model.ts";
import { printsBos } from "../added-bos.ts";
import { joined, type Examined } from "./comparison.ts";

interface Deployed {
  readonly model: LoadedModel;
  readonly format: Manifest["format"];
  readonly addsBos: boolean | undefined;
  readonly addsEos: boolean | undefined;
}

/** The tokens that are put around every text. */
export function examineAddedEnds(release: Manifest, deployed: Deployed): Examined {
  return joined([examineBos(release, deployed), setting("add_eos_token", release.add_eos_token, deployed.addsEos)]);
}

function setting(name: string, expected: boolean | undefined, actual: boolean | undefined): Examined {
  if (expected !== undefined && actual !== undefined)
    return {
      comparisons: [{ kind: "setting", name, expected: String(expected), actual: String(actual) }],
      unchecked: [],
    };
  const silent = expected === undefined ? "the manifest" : "this copy";
  return { comparisons: [], unchecked: [`${name}, which ${silent} does not state`] };
}

function examineBos(release: Manifest, { model, format, addsBos: actual }: Deployed): Examined {
  // A manifest may lack the key, but a folder that has no BOS cannot add one.
  const hasNone = release.format === "files" && release.vocabulary && !release.special_tokens["bos_token"];
  const expected = release.add_bos_token ?? (hasNone ? false : undefined);
  const onlyGgufAdds =
    release.format !== format && (format === "gguf" ? actual && expected === false : expected && actual === false);
  if (onlyGgufAdds && printsBos(model, release.variables as JsonObject | undefined)) {
    const reason = "only the GGUF adds BOS to it; chat prompts are the same, since the template prints BOS";
    return { comparisons: [], unchecked: [`plain text: ${reason}`] };
  }
  return setting("add_bos_token", expected, actual);
}
