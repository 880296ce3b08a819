import { quote } from "../../../jinja/visible.ts";
import type { Token, Tokenizer } from "../../../model/tokenizer/tokenizer.ts";
import { printedAt } from "../../../probe/blame.ts";
import type { JsonObject } from "../../../jinja/json.ts";
import { SOUND } from "../../example.ts";
import { defineRule } from "../../rule.ts";
import { foldersIn } from "../files.ts";
import type { Context, ContractSearch, Fault } from "../rule.ts";
import { declaredTokens } from "../../../model/declared-tokens.ts";

/** Either keeps an added token from being matched next to other text. */
export const MATCHING_FLAGS = ["single_word", "normalized"] as const;
const SHOWN_CHARACTERS = 12;

const wholeWord: JsonObject = { content: "<|im_end|>", special: true, normalized: false, single_word: true };

export const markerUnmatched = defineRule<ContractSearch>({
  check: "contract",
  id: "marker-unmatched",
  severity: "high",
  since: 2,
  finds: "A marker that is one token when it stands alone, and ordinary text where the template writes it.",
  why: "The model does not see the edge of the turn there, and training data made with it has no stop token.",
  repair: 'Set "normalized" and "single_word" to false for that added token, in each file that lists it.',
  faulty: { files: { "model/tokenizer_config.json": { added_tokens_decoder: { 1000: wholeWord } } } },
  sound: SOUND,
  async inTemplate(context) {
    const { tokenizer, files } = context.prober.renderer.model;
    if (!tokenizer) return [];
    const written = [...files.templates.map(({ text }) => text), ...Object.values(files.specialTokens)].join("\n");
    const { addedTokens } = await tokenizer.vocabulary();
    const markers = addedTokens
      .map(({ content }) => content)
      .filter((text) => /[^\s▁]/.test(text) && written.includes(text));
    const faults = new Map<string, Fault>();
    const tried = new Set<string>();
    for (const { rendering } of context.samples) {
      for (const marker of markers) {
        for (const offset of rendering?.ownOffsets(marker) ?? []) {
          if (!rendering || faults.has(marker)) continue;
          const { text, request } = rendering;
          // Only its neighbours decide whether a token is matched, so one place of each kind is enough.
          const place = [kindOf(text[offset - 1]), marker, kindOf(text[offset + marker.length])].join();
          if (tried.has(place)) continue;
          tried.add(place);
          if (isMatched(await tokenizer.tokenize(text), offset, marker) || !(await standsAlone(tokenizer, marker)))
            continue;
          const around = text.slice(Math.max(0, offset - SHOWN_CHARACTERS), offset + marker.length + 1).toWellFormed();
          const { because, setting } = causeOf(marker, context);
          const message = `the marker ${quote(marker)} is split into ordinary text in ${quote(around)}, because ${because}`;
          const site = printedAt(rendering, offset);
          faults.set(marker, { message, key: marker, site, about: { setting }, request, blocks: true });
        }
      }
    }
    return [...faults.values()];
  },
});

const kindOf = (character = ""): string => (/[\p{L}\p{N}]/u.test(character) ? "a" : character);

function isMatched(tokens: readonly Token[], offset: number, marker: string): boolean {
  const [first, last] = [marker.search(/\S/), marker.trimEnd().length];
  return tokens.some(({ control, start, end }) => control && start <= offset + first && end >= offset + last);
}

/** One that is split even then is the concern of `marker-split`. */
async function standsAlone(tokenizer: Tokenizer, marker: string): Promise<boolean> {
  return (await tokenizer.tokenize(marker)).some(({ control }) => control);
}

function causeOf(marker: string, context: Context): { because: string; setting?: string } {
  const mentions = foldersIn(context).flatMap(({ folder }) =>
    declaredTokens(folder).filter(({ content }) => content === marker),
  );
  const flag = MATCHING_FLAGS.find((name) => mentions.some((token) => token[name]));
  if (!flag) return { because: "another added token takes a part of it" };
  const files = new Set(mentions.filter((token) => token[flag]).map(({ file }) => file));
  return { because: `its "${flag}" is true in ${[...files].join(" and ")}; set it to false`, setting: flag };
}
