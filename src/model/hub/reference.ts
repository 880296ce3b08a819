import { ChatgateError } from "../../chat/errors.ts";

export interface HubReference {
  readonly repository: string;
  /** A branch, a tag or a commit. */
  readonly revision: string;
  /** The path of a GGUF in the repository. */
  readonly file?: string | undefined;
}

export const COMMIT = /^[0-9a-f]{40}$/;

const GGUF = String.raw`[^@\\]+\.gguf`;
const REVISION = String.raw`[^\s\\]+`;
const NAME = String.raw`\w[\w.-]*`;
const FORMS = [
  `(?<repository>${NAME}/${NAME})/(?<file>${GGUF})(?:@(?<revision>${REVISION}))?`,
  // As in the `hf://` paths of Python's huggingface_hub.
  String.raw`(?<repository>${NAME}/${NAME})@(?<revision>refs/pr/\d+|[^\s\\/]+)/(?<file>${GGUF})`,
  `(?<repository>${NAME}(?:/${NAME})?)(?:@(?<revision>${REVISION}))?`,
].map((form) => new RegExp(`^${form}$`, "i"));

/** `text` is what follows `hf:`. Each part names a folder in the cache, so none may step outside it. */
export function parseReference(text: string): HubReference {
  const { repository, revision = "main", file } = FORMS.map((form) => form.exec(text)).find(Boolean)?.groups ?? {};
  if (repository === undefined || text.includes("..") || repository.includes("--")) {
    throw new ChatgateError(
      `"hf:${text}" is not a Hub source. Write hf:owner/name or hf:owner/name/FILE.gguf, and then @revision if you need one.`,
    );
  }
  return { repository, revision, file };
}
