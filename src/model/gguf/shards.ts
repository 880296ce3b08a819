const SHARD = /-\d{5}-of-(\d{5})(\.gguf)$/i;

/** Every file of a split GGUF in order, given any one of them; or just the file. */
export function shardsOf(path: string): string[] {
  const [, count, extension] = SHARD.exec(path) ?? [];
  if (count === undefined) return [path];
  return Array.from({ length: Number(count) }, (_, index) =>
    path.replace(SHARD, `-${String(index + 1).padStart(5, "0")}-of-${count}${extension}`),
  );
}

/** Ends the name of a file that holds only the header of a GGUF on the Hub. */
export const HEADER_SUFFIX = ".header.gguf";
