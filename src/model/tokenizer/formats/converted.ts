import type { ModelFolder } from "../../model-folder.ts";
import type { Unsupported } from "../definition.ts";
import type { Rebuild } from "../rebuilds.ts";
import type { Settings } from "../settings.ts";
import type { TokenizerFile } from "../tokenizer-file.ts";
import { convertSentencePiece } from "./sentencepiece.ts";
import { convertTekken, TEKKEN } from "./tekken.ts";
import { convertTiktoken, isTiktoken } from "./tiktoken.ts";

/** A vocabulary as the tokenizer.json that it stands for. */
export interface Converted {
  readonly file: TokenizerFile;
  /** With what the file adds to the config. */
  readonly settings: Settings;
  /** Absent where the class leaves the file's pipeline alone. */
  readonly rebuild?: Rebuild | undefined;
}

/** For a folder with no tokenizer.json. Undefined if it has no other file that transformers would take. */
export function convertedVocabulary(
  folder: ModelFolder,
  settings: Settings,
  rebuild: Rebuild | undefined,
): Converted | Unsupported | undefined {
  if (folder.has(TEKKEN)) return convertTekken(folder);
  const name = ["tokenizer.model", "tiktoken.model", rebuild?.unigram?.file ?? ""].find((each) => folder.has(each));
  if (name === undefined) return undefined;
  return isTiktoken(folder.bytes(name))
    ? convertTiktoken(folder, name, settings)
    : convertSentencePiece(folder, name, settings, rebuild);
}
