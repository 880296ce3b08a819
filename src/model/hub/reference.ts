import { ChatgateError } from "../../chat/errors.ts";

export interface HubReference {
  readonly repository: string;
  /** A branch, a tag or a commit. */
  readonly revision: string;
}

export const COMMIT = /^[0-9a-f]{40}$/;

const REFERENCE = /^(\w[\w.-]*(?:\/\w[\w.-]*)?)(?:@([^\s\\]+))?$/;

/** `text` is what follows `hf:`. Both parts name folders in the cache, so neither may step outside it. */
export function parseReference(text: string): HubReference {
  const [, repository, revision = "main"] = REFERENCE.exec(text) ?? [];
  if (repository === undefined || text.includes("..") || repository.includes("--")) {
    throw new ChatgateError(`"hf:${text}" is not a Hub source. Write hf:owner/name or hf:owner/name@revision.`);
  }
  return { repository, revision };
}
