import type { ModelFolder } from "../model-folder.ts";
import type { Oddity } from "../model.ts";
import { fileTokens } from "./added-tokens.ts";
import { GENERIC_CLASS } from "./classes.ts";
import type { Behaviour } from "./definition.ts";
import { type Settings } from "./settings.ts";
import type { TokenizerFile } from "./tokenizer-file.ts";
import { TOKENIZER_CONFIG } from "../pinned-files.ts";

export const CLASS_KEY = "tokenizer_class";
const USE_GENERIC = `set ${CLASS_KEY} in ${TOKENIZER_CONFIG} to "PreTrainedTokenizerFast", which uses tokenizer.json as it is`;

export function isByteLevel({ pipeline }: TokenizerFile): boolean {
  return JSON.stringify([pipeline["pre_tokenizer"], pipeline["decoder"]]).includes('"type":"ByteLevel"');
}

/** We tokenize as transformers does even when it is plainly not what the model's authors meant. */
export function accidents(
  folder: ModelFolder,
  { className }: Settings,
  file: TokenizerFile,
  behaviour: Behaviour,
): Oddity[] {
  const found: Oddity[] = [];
  const report = (message: string, more: Partial<Oddity> = {}): unknown =>
    found.push({ rule: "tokenizer-config", file: folder.file(TOKENIZER_CONFIG), message, ...more });
  if (behaviour.byteLevel && behaviour.model["byte_fallback"] && className !== GENERIC_CLASS) {
    const message = `transformers reads this byte-level vocabulary as a ${className}, which drops spaces and text that is not ASCII`;
    report(message, { remedy: USE_GENERIC, setting: CLASS_KEY });
  }
  if (
    behaviour.byteLevel &&
    !isByteLevel(file) &&
    JSON.stringify(["normalizer", "pre_tokenizer", "decoder"].map((step) => file.pipeline[step])).includes("▁")
  ) {
    const message = `transformers reads this SentencePiece vocabulary as a ${className}, which is byte-level and so loses its spaces; ${USE_GENERIC}`;
    report(message, { rule: "class-mismatch", key: CLASS_KEY, setting: CLASS_KEY });
  }
  const kept = new Set(behaviour.addedTokens.map(({ content }) => content));
  const lost = [...fileTokens(file.pipeline).values()].filter(({ content }) => !kept.has(content));
  if (lost[0]) {
    report(
      `"added_tokens_decoder" leaves out ${lost.length} of the tokens that tokenizer.json adds, such as ${lost[0].content}, so ${className} splits them and later ids may shift`,
    );
  }
  if (behaviour.splitsSpecialTokens) {
    report(`"split_special_tokens" makes transformers encode the template's own markers as ordinary text`);
  }
  return found;
}
