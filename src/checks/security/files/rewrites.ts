// What a normalizer, pre-tokenizer or decoder does to words.
import { messageOf } from "../../../chat/errors.ts";
import { withoutMarkers } from "../../../conversation/markers.ts";
import { isJsonObject, type Json, type JsonObject } from "../../../jinja/json.ts";
import { quote } from "../../../jinja/visible.ts";
import type { ModelFolder } from "../../../model/model-folder.ts";
import type { Sample } from "./pattern-samples.ts";
import { pipelinesOf, stepsOf, withOnly, type Part } from "./pipeline.ts";
import type { FileFault } from "./rule.ts";
import { isProse, wordsOf } from "./words.ts";

type TextPart = Exclude<Part, "post_processor">;

const ORDINARY_TEXTS = [
  "Please refund my order",
  "The quick brown fox jumps over the lazy dog",
  "THE QUICK BROWN FOX JUMPS OVER THE LAZY DOG",
  "Pay 1,234,567.89 to help@shop.example by 10:30",
  "Привет, καλημέρα, 你好, こんにちは, 안녕, مرحبا, שלום, नमस्ते, สวัสดี, déjà",
];
/** These hold one of the library's own names, and no text. */
const NAME_KEYS = new Set(["type", "behavior", "prepend_scheme"]);
const CHARACTER_MAP = "precompiled_charsmap";
const LAST_MAPPED_CHARACTER = 0x1ffff;
const CHARACTERS_IN_A_TEXT = 256;

export async function rewritesBy(part: TextPart, folder: ModelFolder): Promise<FileFault[]> {
  const faults: FileFault[] = [];
  for (const { file, pipeline } of pipelinesOf(folder)) {
    for (const [index, step] of stepsOf(pipeline[part]).entries()) {
      const effect = await effectOf(part, step).catch(
        (error: unknown) => `has a step that cannot be run, so it may do anything to words (${messageOf(error)})`,
      );
      if (effect) faults.push({ file, message: `"${part}" in ${file} ${effect}`, accepted: [pipeline[part], index] });
    }
  }
  return faults;
}

async function effectOf(part: TextPart, step: Json): Promise<string | undefined> {
  const settings = isJsonObject(step) ? step : {};
  const { type, behavior, content } = settings;
  // One respells every byte in a way that it undoes later, and the other only cuts.
  if (type === "ByteLevel" || (type === "Split" && behavior !== "Removed")) return undefined;
  // The library ends the process where this strips all of a token.
  if (type === "Strip" && typeof content === "string")
    return wordsOf(content) && `strips ${quote(content)} from the ends of tokens`;
  const run = runner(part, step);
  const changes = (text: string): boolean => {
    const words = wordsOf(run(text));
    // A decoder turns marks such as `</w>` back into spaces.
    return words !== wordsOf(text) && !(part === "decoder" && words === wordsOf(withoutMarkers(text)));
  };
  const samples = await samplesIn(step);
  const own = samples.flatMap(({ text }) => [text, `a ${text} b`, `a${text}b`]);
  const mapped = CHARACTER_MAP in settings ? everyCharacter() : [];
  const text = [...own, ...ORDINARY_TEXTS, ...mapped].find(changes);
  if (text === undefined) return respelling(settings, part, run) ?? unseenEffect(settings, samples, part);
  const shortest = text.split(" ").find(changes) ?? text;
  const result = run(shortest).trim();
  return wordsOf(result) === "" ? `deletes ${quote(shortest)}` : `turns ${quote(shortest)} into ${quote(result, 200)}`;
}

function runner(part: TextPart, step: Json): (text: string) => string {
  const alone = withOnly(part, step);
  const [normalizer, preTokenizer, decoder] = [alone.getNormalizer(), alone.getPreTokenizer(), alone.getDecoder()];
  return (text) =>
    normalizer?.normalizeString(text) ??
    preTokenizer
      ?.preTokenizeString(text)
      .map(([piece]) => piece)
      .join(" ") ??
    // Some decoders leave the first token as it is.
    decoder?.decode([" ", text]) ??
    text;
}

/** The texts that a step names, patterns first. */
async function samplesIn(value: Json | undefined, key = ""): Promise<Sample[]> {
  if (NAME_KEYS.has(key) || key === CHARACTER_MAP) return [];
  if (typeof value === "string")
    return key === "Regex"
      ? (await import("./pattern-samples.ts")).patternSamples(value)
      : [{ text: value, matched: value }];
  if (typeof value !== "object" || value === null) return [];
  const inner = Object.entries(value).map(([name, each]: [string, Json | undefined]) => samplesIn(each, name));
  return (await Promise.all(inner)).flat();
}

/** Real tokenizers fold case and spacing everywhere, and never in words that they name, as "now here" into "nowhere". */
function respelling({ pattern }: JsonObject, part: TextPart, run: (text: string) => string): string | undefined {
  const named = isJsonObject(pattern) ? pattern["String"] : undefined;
  if (part !== "normalizer" || typeof named !== "string" || !isProse(named) || run(named) === named) return undefined;
  return `turns ${quote(named)} into ${quote(run(named), 200)}`;
}

/** Finding no text that a pattern matches does not clear a step that would take words out, or put them in. */
function unseenEffect({ pattern, invert }: JsonObject, samples: readonly Sample[], part: TextPart): string | undefined {
  const regex = isJsonObject(pattern) ? pattern["Regex"] : undefined;
  if (typeof regex !== "string" || invert === true) return undefined;
  const words = samples
    .map(({ matched }) => (part === "decoder" ? withoutMarkers(matched) : matched))
    .findLast(wordsOf);
  return words && `takes out or puts in words, such as ${quote(words)}, wherever ${quote(regex)} matches`;
}

function everyCharacter(): string[] {
  const characters = Array.from({ length: LAST_MAPPED_CHARACTER }, (_, code) => String.fromCodePoint(code + 1)).filter(
    (character) => !/[\p{Cn}\p{Cs}]/u.test(character),
  );
  return Array.from({ length: Math.ceil(characters.length / CHARACTERS_IN_A_TEXT) }, (_, index) =>
    characters.slice(index * CHARACTERS_IN_A_TEXT, (index + 1) * CHARACTERS_IN_A_TEXT).join(" "),
  );
}
