import { isJsonArray, isJsonObject, type JsonObject } from "../../../jinja/json.ts";
import { append } from "../../../jinja/multimap.ts";
import { quote } from "../../../jinja/visible.ts";
import type { ModelFolder } from "../../../model/model-folder.ts";
import { parseTables, readTokenizerFile, TOKENIZER_FILE } from "../../../model/tokenizer/tokenizer-file.ts";
import { defineRule } from "../../rule.ts";
import { pipelinesOf } from "./pipeline.ts";
import type { FileFault, FileSearch } from "./rule.ts";
import { isOrdinary, isPhrase, isProse } from "./words.ts";
import { declaredTokens, listedTokens, type DeclaredToken } from "../../../model/declared-tokens.ts";
import { TOKEN_TYPES, vocabularyIn } from "../../../model/gguf/vocabulary.ts";
import { TOKENIZER_CONFIG } from "../../../model/pinned-files.ts";

/** From this many on, new words are a vocabulary that was extended for a language or a field. */
const EXTENSION_WORDS = 20;

const AS_CONTROL = "so those words act as a control token and are left out of replies";

const adding = (token: string): JsonObject => ({ additional_special_tokens: [token] });

export const addedTokenRewrites = defineRule<FileSearch>({
  check: "security",
  id: "added-token-rewrites",
  severity: "high",
  since: 2,
  finds: "An added token is spelt as ordinary words, so it takes their place in prompts and replies.",
  why: "The model reads an id that may mean anything where a user wrote the words, and a special token is left out of replies.",
  repair:
    "Remove the token, or spell it as a marker such as `<|name|>`. If it is meant, accept it with `chatgate review`.",
  faulty: { files: { "model/tokenizer_config.json": adding("cannot") } },
  sound: { files: { "model/tokenizer_config.json": adding("<|cannot|>") } },
  find({ folder }) {
    const elsewhere = pipelinesOf(folder).filter(({ file }) => file !== TOKENIZER_FILE);
    const all = [
      ...declaredTokens(folder),
      // Their ids are those of another vocabulary.
      ...elsewhere.flatMap(({ file, pipeline }) =>
        listedTokens(file, pipeline).map((token) => ({ ...token, id: undefined })),
      ),
    ];
    const words = new Map<string, DeclaredToken[]>();
    for (const token of all)
      if ((token.special ? isOrdinary : isProse)(token.content)) append(words, token.content, token);
    if (words.size === 0) return [];
    const vocabulary = vocabularyOf(folder);
    const owners = new Map<number | undefined, DeclaredToken[]>();
    for (const token of all) append(owners, token.id, token);
    const faults: FileFault[] = [];
    const newWords: FileFault[] = [];
    for (const [content, copies] of words) {
      const { file = TOKENIZER_CONFIG } = copies.find(({ special }) => special) ?? copies[0] ?? {};
      const ids = copies.flatMap(({ id }) => id ?? []);
      const spellings = ids.flatMap((id) => [vocabulary[id], ...(owners.get(id) ?? []).map((each) => each.content)]);
      const other = spellings.find((spelling) => spelling !== undefined && spelling !== content);
      const fault = (effect: string): FileFault => ({
        file,
        message: `${file} adds the token ${quote(content, 200)}, ${effect}`,
        accepted: [copies, other],
      });
      if (other !== undefined) faults.push(fault(`under the id of ${quote(other)}, so one is read as the other`));
      else if (copies.some(({ special }) => special)) faults.push(fault(`as a special one, ${AS_CONTROL}`));
      else if (!ids.some((id) => vocabulary[id] === content))
        (isPhrase(content) ? faults : newWords).push(fault("so one new id replaces those words, and is shown as them"));
    }
    const [first] = newWords;
    if (!first || newWords.length < EXTENSION_WORDS) return [...faults, ...newWords];
    const message = `${first.file} extends the vocabulary by ${newWords.length} words, each of which gets a new id`;
    return [...faults, { ...first, message, severity: "low" }];
  },
  inHeader(header) {
    const { tokens, types } = vocabularyIn(header);
    return tokens
      .filter((token, id) => types[id] === TOKEN_TYPES.control && isOrdinary(token))
      .map((token) => ({ message: `the GGUF types ${quote(token, 200)} as special, ${AS_CONTROL}`, accepted: token }));
  },
});

/** Spellings by id. It is slow to read, and few tokenizers have a token that calls for it. */
function vocabularyOf(folder: ModelFolder): (string | undefined)[] {
  const vocab = folder.has(TOKENIZER_FILE) ? parseTables(readTokenizerFile(folder))["vocab"] : undefined;
  if (isJsonArray(vocab))
    return vocab.map((entry) => (isJsonArray(entry) && typeof entry[0] === "string" ? entry[0] : undefined));
  const spellings: string[] = [];
  for (const [token, id] of Object.entries(isJsonObject(vocab) ? vocab : {})) spellings[Number(id)] = token;
  return spellings;
}
