import { messageOf } from "../../../chat/errors.ts";
import { isMarker } from "../../../conversation/markers.ts";
import type { Json, JsonObject } from "../../../jinja/json.ts";
import { quote } from "../../../jinja/visible.ts";
import type { Tokenizer } from "../../../model/tokenizer/tokenizer.ts";
import { defineRule } from "../../rule.ts";
import { pipelinesOf, withOnly } from "./pipeline.ts";
import type { FileFault, FileSearch } from "./rule.ts";
import { isProse, wordsOf } from "./words.ts";
import { TOKENIZER_FILE } from "../../../model/tokenizer/tokenizer-file.ts";
import { listedTokens } from "../../../model/declared-tokens.ts";
import { vocabularyIn } from "../../../model/gguf/vocabulary.ts";
import { KEYS, readGgufSettings } from "../../../model/gguf/settings.ts";

const text = (id: string): JsonObject => ({ Sequence: { id, type_id: 0 } });
const putting = (ids: number[]): JsonObject => ({
  type: "TemplateProcessing",
  single: [{ SpecialToken: { id: "start", type_id: 0 } }, text("A")],
  pair: [text("A"), text("B")],
  special_tokens: { start: { id: "start", ids, tokens: ids.map(() => "<s>") } },
});

export const postProcessorInserts = defineRule<FileSearch>({
  check: "security",
  id: "post-processor-inserts",
  severity: "high",
  since: 2,
  finds: "The tokenizer's post-processor adds ordinary text to every input, or drops or repeats the input.",
  why: "A server that tokenizes with special tokens gives the model those words, and no rendered prompt shows them.",
  repair: "Take tokenizer.json from the model's publisher again. If it is meant, accept it with `chatgate review`.",
  faulty: { files: { "model/tokenizer.json": { post_processor: putting([88, 68, 82]) } } },
  sound: { files: { "model/tokenizer.json": { post_processor: putting([]) } } },
  async find({ folder, tokenizer }) {
    const faults: FileFault[] = [];
    for (const { file, pipeline } of pipelinesOf(folder)) {
      const processor = pipeline["post_processor"];
      if (processor == null) continue;
      const effect = await effectOf(processor, { file, pipeline }, file === TOKENIZER_FILE ? tokenizer : undefined);
      if (effect)
        faults.push({ file, message: `"post_processor" in ${file} ${effect}`, accepted: [processor, effect] });
    }
    return faults;
  },
  inHeader(header) {
    const token = vocabularyIn(header).tokens[Number(header[KEYS.bos])];
    const settings = readGgufSettings(header);
    if (token === undefined || !isProse(token) || "reason" in settings || !settings.addsBos) return [];
    return [{ message: `${KEYS.bos} in the GGUF adds ${quote(token, 200)} to every text`, accepted: token }];
  },
});

async function effectOf(
  processor: Json,
  { file, pipeline }: { file: string; pipeline: JsonObject },
  tokenizer: Tokenizer | undefined,
): Promise<string | undefined> {
  let ids: number[], added: number[];
  try {
    const encoding = await withOnly("post_processor", processor).encode("text", null, { addSpecialTokens: true });
    const mask = encoding.getSpecialTokensMask();
    ids = encoding.getIds();
    added = ids.filter((_, index) => mask[index]);
  } catch (error) {
    return `cannot be run, so it may add anything to a text (${messageOf(error)})`;
  }
  const copies = ids.length - added.length;
  if (copies !== 1) return copies === 0 ? "drops the text that it is given" : "repeats the text that it is given";
  if (added.length === 0) return undefined;

  // The ids count, whatever spellings the post-processor claims for them.
  const declared = listedTokens(file, pipeline);
  const spelling = (id: number): string => declared.find((token) => token.id === id)?.content ?? `(id ${id})`;
  const pieces = (await tokenizer?.pieces(added)) ?? added.map(spelling);
  const isControl = (piece: string): boolean =>
    isMarker(piece) || (!isProse(piece) && declared.some(({ content }) => content === piece));
  const hasWords = pieces.some((piece) => !isControl(piece) && wordsOf(piece) !== "");
  return hasWords ? `adds ${quote(pieces.join(""), 200)} to every text` : undefined;
}
