import { workflowText } from "./workflow.ts";
import { relativePath } from "./files.ts";
import { existsSync } from "node:fs";
import { dirname, join } from "node:path";

/** The workflow to write for a config, unless the repository already has one. */
export function newWorkflow(configFile: string): { file: string; text: string } | undefined {
  const root = repositoryRoot(dirname(configFile)) ?? dirname(configFile);
  const file = join(root, ".github", "workflows", "chatgate.yml");
  return existsSync(file) ? undefined : { file, text: workflowText({ config: relativePath(configFile, root) }) };
}

function repositoryRoot(directory: string): string | undefined {
  if (existsSync(join(directory, ".git"))) return directory;
  return dirname(directory) === directory ? undefined : repositoryRoot(dirname(directory));
}
