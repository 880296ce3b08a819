import { createHash } from "node:crypto";
import { ChatgateError } from "../../chat/errors.ts";
import { sha256 } from "../hash.ts";
import { statedSha256, type ListedFile } from "./repository-cache.ts";

function gitBlobId(content: Buffer): string {
  return createHash("sha1").update(`blob ${content.length}\0`).update(content).digest("hex");
}

/** What git holds in place of a large file. */
function lfsPointerTo(content: Buffer): Buffer {
  const lines = [
    "version https://git-lfs.github.com/spec/v1",
    `oid sha256:${sha256(content)}`,
    `size ${content.length}`,
  ];
  return Buffer.from(`${lines.join("\n")}\n`);
}

/** Throws unless `content` is the file that the listing describes. */
export function assertListed(content: Buffer, file: ListedFile, shown: string): void {
  if (content.length !== file.size) {
    const got = content.length > file.size ? "more" : `${content.length}`;
    throw new ChatgateError(
      `the download of ${shown} should have ${file.size} bytes, and has ${got}. It was not kept; try again.`,
    );
  }
  const stated = statedSha256(file);
  const [listed, found] = stated
    ? [stated, sha256(content)]
    : [file.blob_id, gitBlobId(file.lfs_sha256 === undefined ? content : lfsPointerTo(content))];
  if (listed === found) return;
  throw new ChatgateError(
    `the download of ${shown} has the hash ${found.slice(0, 12)}, but the Hub lists ${listed.slice(0, 12)}, so it was altered on the way. It was not kept. Check HF_ENDPOINT and any proxy.`,
  );
}
