import { isJsonObject, type JsonObject } from "../../../jinja/json.ts";
import { quote } from "../../../jinja/visible.ts";
import { missingPiece, type Tokenizer } from "../../../model/tokenizer/tokenizer.ts";
import { defineRule } from "../../rule.ts";
import { fileFault, foldersIn, oddityFaults } from "../files.ts";
import type { Context, ContractSearch, Fault } from "../rule.ts";
import { servedStops } from "../stops.ts";
import { GENERATION_CONFIG } from "../../../model/pinned-files.ts";
import type { OpenedFolder } from "../../../model/folders.ts";
import { declaredTokens } from "../../../model/declared-tokens.ts";

/** Where a model with several parts keeps the settings of the one that reads text. */
const TEXT_SECTIONS = ["text_config", "llm_config", "language_config"];
const ID_KEY = /_token_(id|ids|index)$|^((begin_)?suppress_tokens|(bad|force)_words_ids)$/;
/** Features take the place of these before the embedding is read. */
const PLACEHOLDER = /image|video|audio|vision|media/;

interface NamedId {
  readonly file: string;
  readonly key: string;
  readonly id: number;
}

interface Embedding {
  readonly key: string;
  readonly rows: number;
}

export const idOutOfRange = defineRule<ContractSearch>({
  check: "contract",
  id: "id-out-of-range",
  severity: "medium",
  since: 2,
  finds: "An id that a file names, and that the vocabulary lacks or the embedding has no row for.",
  why: "A request that uses it crashes the server or reads another token, and the model can never write it.",
  repair: "Correct the id, or resize the embedding and set `vocab_size` to match.",
  faulty: { files: { "model/generation_config.json": { pad_token_id: 128004 } } },
  sound: { files: { "model/generation_config.json": { pad_token_id: 0 } } },
  async inModel(context) {
    const faults = oddityFaults(context, "id-out-of-range");
    for (const opened of foldersIn(context)) {
      const { tokenizer } = opened;
      faults.push(...(await wrongIds(opened, context)));
      if (tokenizer)
        faults.push(...(await renumbered(opened, tokenizer)), ...(await beyondEmbedding(opened, tokenizer)));
    }
    return faults;
  },
});

function sectionsOf(config: JsonObject): [path: string, section: JsonObject][] {
  const inner = TEXT_SECTIONS.flatMap((key): [string, JsonObject][] => {
    const section = config[key];
    return isJsonObject(section) ? [[`${key}.`, section]] : [];
  });
  return [...inner, ["", config]];
}

function embeddingOf({ folder }: OpenedFolder): Embedding | undefined {
  return sectionsOf(folder.config).flatMap(([path, { vocab_size: rows }]) =>
    typeof rows === "number" ? [{ key: `${path}vocab_size`, rows }] : [],
  )[0];
}

function namedIds({ folder }: OpenedFolder): NamedId[] {
  return [folder.configName, GENERATION_CONFIG].flatMap((file) =>
    sectionsOf(folder.json(file)).flatMap(([path, section]) =>
      Object.entries(section)
        .filter(([key]) => ID_KEY.test(key))
        .flatMap(([key, value]) =>
          [value].flat(3).flatMap((id) => (typeof id === "number" ? [{ file, key: path + key, id }] : [])),
        ),
    ),
  );
}

async function wrongIds(opened: OpenedFolder, context: Context): Promise<Fault[]> {
  const { tokenizer, folder } = opened;
  const embedding = embeddingOf(opened);
  const named = namedIds(opened).filter(({ key, id }) => id >= 0 || !PLACEHOLDER.test(key));
  const pieces = named.length > 0 ? await tokenizer?.pieces(named.map(({ id }) => Math.max(0, id))) : undefined;
  const { addedTokens = [] } = (await tokenizer?.vocabulary()) ?? {};
  return named.flatMap(({ file, key, id }, index) => {
    const isMissing = id < 0 || pieces?.[index] === missingPiece(id);
    const isBeyond = embedding !== undefined && id >= embedding.rows && !PLACEHOLDER.test(key);
    // The rule on stop tokens reports these.
    const isStop = isMissing && tokenizer && key.endsWith("eos_token_id") && servedStops(context)?.file === file;
    if ((!isMissing && !isBeyond) || isStop) return [];
    const name = key.replace(/^.*\.|_(id|ids|index)$/g, "");
    const spelling = declaredTokens(folder).find((token) => token.key === name)?.content;
    const meant = addedTokens.find(({ content }) => content === spelling);
    const isKnown = meant !== undefined && meant.id !== id;
    const right = isKnown
      ? `set it to ${meant.id}, the id of ${name} ${quote(meant.content)}`
      : `name a token that the model has${embedding ? `, with an id below ${embedding.rows}` : ""}`;
    const problem = isMissing ? "which is not in the vocabulary" : `but the embedding has ${embedding?.rows} rows`;
    return fileFault(
      opened,
      file,
      `"${key}" in ${file} names the id ${id}, ${problem}; ${right}`,
      isKnown ? key : undefined,
    );
  });
}

/** The library numbers added tokens itself, whatever ids their files state. */
async function renumbered(opened: OpenedFolder, tokenizer: Tokenizer): Promise<Fault[]> {
  const ids = new Map((await tokenizer.vocabulary()).addedTokens.map(({ content, id }) => [content, id]));
  const moved = declaredTokens(opened.folder).filter(
    ({ content, id }) => id !== undefined && (ids.get(content) ?? id) !== id,
  );
  return moved
    .filter(({ file }, index) => moved.findIndex((other) => other.file === file) === index)
    .map(({ file, key, content, id }) => {
      const message = `"${key}" in ${file} gives ${quote(content)} the id ${id}, but the tokenizer gives it ${ids.get(content)}; set it to that, or declare a token for each id before it`;
      return fileFault(opened, file, message);
    });
}

async function beyondEmbedding(opened: OpenedFolder, tokenizer: Tokenizer): Promise<Fault[]> {
  const embedding = embeddingOf(opened);
  if (!embedding || embedding.rows < 0) return [];
  const { key, rows } = embedding;
  const { addedTokens } = await tokenizer.vocabulary();
  const [piece = ""] = await tokenizer.pieces([rows]);
  const isOrdinary = piece !== missingPiece(rows) && !addedTokens.some(({ id }) => id === rows);
  const placeholders = new Set<string | number>([
    ...namedIds(opened).flatMap((named) => (PLACEHOLDER.test(named.key) ? named.id : [])),
    ...declaredTokens(opened.folder).flatMap((token) =>
      PLACEHOLDER.test(token.key) && token.id === undefined ? token.content : [],
    ),
  ]);
  // A class may add a default token of its own, which no prompt holds.
  const spellings = new Set(declaredTokens(opened.folder).map(({ content }) => content));
  const beyond = addedTokens.filter(
    ({ id, content }) => id >= rows && spellings.has(content) && !placeholders.has(id) && !placeholders.has(content),
  );
  const first = isOrdinary ? { id: rows, content: piece } : beyond[0];
  if (!first) return [];
  const size = addedTokens.reduce((most, { id }) => Math.max(most, id + 1), rows + 1);
  const { configName } = opened.folder;
  const message = `"${key}" in ${configName} is ${rows}, but the tokenizer gives ${quote(first.content)} the id ${first.id}; the embedding and "${key}" must be at least ${size}`;
  return [fileFault(opened, configName, message)];
}
