// The real programs and data that tests compare with. `scripts/install-references.sh` installs the programs.
import { existsSync } from "node:fs";
import { delimiter, join, resolve } from "node:path";

export const root = resolve(import.meta.dirname, "../..");

const onPath = (name) =>
  process.env.PATH.split(delimiter)
    .map((folder) => join(folder, name))
    .find(existsSync);

export const references = {
  corpus: resolve(root, "../shared/corpus"),
  python: join(root, ".references/python/bin/python"),
  baselinePython: join(root, ".references/python-baseline/bin/python"),
  python4: join(root, ".references/python-4/bin/python"),
  mistralPython: join(root, ".references/python-mistral/bin/python"),
  tokenizers: join(root, ".references/tokenizers/node_modules"),
  llamaServer: join(root, ".references/programs/bin/llama-server"),
  actionlint: join(root, ".references/programs/bin/actionlint"),
  oldestNode: join(root, ".references/node-20/bin"),
  newestNode: join(root, ".references/node-26/bin"),
  chromium: process.env.CHROMIUM ?? onPath("chromium") ?? "chromium",
};

/** For `describe.skipIf(lacks("corpus", "python"))`. */
export function lacks(...names) {
  return names.some((name) => process.env.CHATGATE_NO_REFERENCES || !existsSync(references[name]));
}
