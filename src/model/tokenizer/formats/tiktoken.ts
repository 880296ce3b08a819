import type { ModelFolder } from "../../model-folder.ts";
import { decoderTokens } from "../added-tokens.ts";
import type { Unsupported } from "../definition.ts";
import type { Settings } from "../settings.ts";
import type { Converted } from "./converted.ts";
import { rankedFile } from "./ranked.ts";

/** The file does not say how to cut words, so transformers takes this for all of them. */
const WORDS = String.raw`(?i:'s|'t|'re|'ve|'m|'ll|'d)|[^\r\n\p{L}\p{N}]?\p{L}+|\p{N}{1,3}| ?[^\s\p{L}\p{N}]+[\r\n]*|\s*[\r\n]+|\s+(?!\S)|\s+`;
const LINE = /^([\w+/]*=*)[ \t]+(\d+)\s*$/;
const MOST_ADDED_TOKENS = 1_000_000;

export function isTiktoken(bytes: Buffer): boolean {
  return LINE.test(bytes.toString("latin1", 0, 200).split("\n")[0] ?? "");
}

export function convertTiktoken(folder: ModelFolder, name: string, settings: Settings): Converted | Unsupported {
  const lines = folder.bytes(name).toString("latin1").split(/\r?\n/).filter(Boolean);
  const ranked = Array.from(lines, (): string | undefined => undefined);
  for (const [index, line] of lines.entries()) {
    const [, token, rank] = LINE.exec(line) ?? [];
    if (token === undefined || !(Number(rank) < lines.length) || ranked[Number(rank)] !== undefined) {
      return {
        reason: `line ${index + 1} of ${name} is not a token in base64 and a free rank below ${lines.length}; the file may be damaged`,
      };
    }
    ranked[Number(rank)] = token;
  }

  // Each added token keeps the id that the config declares, and made-up ones fill the gaps.
  const declared = decoderTokens(folder, settings);
  const length = [...declared.keys()].reduce((last, id) => Math.max(last, id), 0) + 1 - ranked.length;
  if (length > MOST_ADDED_TOKENS) return { reason: `the config adds a token with an id far past the end of ${name}` };
  const numbered = Array.from({ length }, (_, index) => {
    const id = ranked.length + index;
    return declared.get(id)?.content ?? `<|reserved_token_${id}|>`;
  });
  const extras = settings.listsExtras ? settings.unnamed.map(({ content }) => content) : [];
  const after = [...new Set([...numbered, ...extras])];
  return { settings, file: rankedFile(name, { pattern: WORDS, ranked: ranked as string[], before: [], after }) };
}
