import { quote } from "../../jinja/visible.ts";
import { addsBos, printsBos } from "../added-bos.ts";
import type { Change, DiffReport } from "../diff-report.ts";
import { awaitChange, mapChange, otherThan, SIDES } from "./change.ts";
import type { ServedSide, Side } from "./sides.ts";
import { changedFiles } from "./sources.ts";
import { hasOwnIds } from "./tokenizers.ts";
import { ggufTokenizer } from "../../model/gguf/definition.ts";
import { LoadedModel } from "../../model/loaded-model.ts";
import type { ModelFiles } from "../../model/model.ts";
import { disagreement, TOKENIZER_PREFIX, vocabularyIn } from "../../model/gguf/vocabulary.ts";
import { changedKeys } from "./changed-keys.ts";

type Found = Pick<DiffReport, "facts" | "remarks" | "skipped">;
type SideName = (typeof SIDES)[number];

const NOTHING: Found = { facts: [], remarks: [], skipped: [] };

/** A GGUF that the config gives a tokenizer folder is still compared by its own ids, where we can compute them. */
export function withOwnIds(side: Side): Side {
  const { files } = side.model;
  if (!files.header || !files.tokenizer.available || hasOwnIds(side.model)) return side;
  const tokenizer = ggufTokenizer(files, files.header(), { cache: true });
  return tokenizer.available ? { ...side, model: new LoadedModel({ ...files, tokenizer }) } : side;
}

/** What a GGUF's header says beside the ids of a text. Two headers are compared by their hashes as well. */
export async function compareGguf(sides: Change<ServedSide>): Promise<Found> {
  const files = mapChange(sides, ({ model }) => model.files);
  const [gguf, second] = SIDES.filter((side) => files[side].kind === "gguf");
  if (!gguf) return NOTHING;
  if (second && !changedFiles(files).some(({ name }) => name.startsWith("gguf:"))) return NOTHING;
  const borrowed = SIDES.filter(
    (side) => files[side].kind === "gguf" && sides[side].model.tokenizer && !hasOwnIds(sides[side].model),
  ).map((side) => `the ${side} GGUF's own ids: those compared come from its tokenizer folder`);
  if (second) return { ...NOTHING, remarks: changedHeaderKeys(files), skipped: borrowed };
  const [vocabulary, bos] = [compareVocabulary(sides, gguf), await compareBos(sides, gguf)];
  const eos = mapChange(files, ({ addsEos }) => addsEos);
  const eosFacts =
    eos.old === undefined || eos.new === undefined || eos.old === eos.new
      ? []
      : [{ name: "add_eos_token", ...mapChange(eos, String) }];
  return {
    facts: [...vocabulary.facts, ...bos.facts, ...eosFacts],
    remarks: bos.remarks,
    skipped: [...borrowed, ...vocabulary.skipped, ...bos.skipped],
  };
}

/** The hash of the settings says only that they differ. */
function changedHeaderKeys(files: Change<ModelFiles>): string[] {
  const headers = mapChange(files, ({ header }) => header?.() ?? {});
  const isIgnored = (key: string): boolean =>
    !key.startsWith(TOKENIZER_PREFIX) || SIDES.some((side) => Array.isArray(headers[side][key]));
  return Array.from(changedKeys(headers, isIgnored), (key) => `${key.path} was ${key.old}, and is ${key.new}`);
}

function compareVocabulary(sides: Change<ServedSide>, gguf: SideName): Found {
  const header = sides[gguf].model.files.header?.();
  const { tokenizer } = sides[otherThan(gguf)].model;
  if (!header || !tokenizer) return { ...NOTHING, skipped: ["the GGUF's vocabulary: the other side has none to read"] };
  const message = disagreement(vocabularyIn(header), tokenizer.definition());
  if (message === undefined) return NOTHING;
  const shown = mapChange(sides, (_, side) => (side === gguf ? message : "the folder's"));
  return { ...NOTHING, facts: [{ name: "vocabulary", ...shown }] };
}

async function compareBos(sides: Change<ServedSide>, gguf: SideName): Promise<Found> {
  const adds = await awaitChange(mapChange(sides, ({ model }) => addsBos(model)));
  const silent = SIDES.find((side) => adds[side] === undefined);
  if (silent) return { ...NOTHING, skipped: [`add_bos_token: the ${silent} side does not state it`] };
  if (adds.old === adds.new) {
    const bos = mapChange(sides, ({ model }) => model.files.specialTokens["bos_token"]);
    // Without an id in the header, llama.cpp picks one of its own.
    const shown = mapChange(bos, (token) => (token === undefined ? "none" : quote(token)));
    return adds.old && bos.old !== bos.new ? { ...NOTHING, facts: [{ name: "bos_token", ...shown }] } : NOTHING;
  }
  if (adds[gguf] && printsBos(sides[gguf].model, sides[gguf].variables)) {
    const remark = "only the GGUF adds BOS to plain text; chat prompts are the same, since the template prints it";
    return { ...NOTHING, remarks: [remark] };
  }
  return { ...NOTHING, facts: [{ name: "add_bos_token", ...mapChange(adds, String) }] };
}
