// llama.cpp tokenizes by a GGUF's header, so ids from a tokenizer folder say nothing about it.
import { quote } from "../../jinja/visible.ts";
import { openModel } from "../../model/open.ts";
import { addsBos, printsBos } from "../added-bos.ts";
import type { Change, DiffReport } from "../diff-report.ts";
import { awaitChange, mapChange, otherThan, SIDES } from "./change.ts";
import type { ServedSide } from "./sides.ts";
import { changedFiles } from "./sources.ts";

type Found = Pick<DiffReport, "facts" | "remarks" | "skipped">;
type SideName = (typeof SIDES)[number];

const NOTHING: Found = { facts: [], remarks: [], skipped: [] };

/** A GGUF's header against the other side's tokenizer. Two headers are compared by their hashes instead. */
export async function compareGguf(sides: Change<ServedSide>): Promise<Found> {
  const files = mapChange(sides, ({ model }) => model.files);
  const [gguf, second] = SIDES.filter((side) => files[side].kind === "gguf");
  if (!gguf) return NOTHING;
  if (second && !changedFiles(files).some(({ name }) => name.startsWith("gguf:"))) return NOTHING;
  const borrowed = SIDES.filter((side) => files[side].kind === "gguf" && sides[side].model.tokenizer).map(
    (side) => `the ${side} GGUF's own ids: those compared come from its tokenizer folder`,
  );
  if (second) return { ...NOTHING, skipped: borrowed };
  const [vocabulary, bos] = [await compareVocabulary(sides, gguf), await compareBos(sides, gguf)];
  const eos = mapChange(files, ({ addsEos }) => addsEos);
  const eosFacts =
    eos.old === undefined || eos.new === undefined || eos.old === eos.new
      ? []
      : [{ name: "add_eos_token", ...mapChange(eos, String) }];
  return {
    facts: [...vocabulary.facts, ...bos.facts, ...eosFacts],
    remarks: bos.remarks,
    skipped: [
      ...borrowed,
      ...vocabulary.skipped,
      ...bos.skipped,
      "the GGUF's pre-tokenizer and other tokenizer settings: a llama-server engine checks them",
    ],
  };
}

async function compareVocabulary(sides: Change<ServedSide>, gguf: SideName): Promise<Found> {
  const { path } = sides[gguf].model.files;
  const access = sides[otherThan(gguf)].model.files.tokenizer;
  if (!access.available || access.folder === undefined)
    return { ...NOTHING, skipped: ["the GGUF's vocabulary: the other side has none to read"] };
  const { oddities } = (await openModel(path, { tokenizer: access.folder })).files;
  const facts = oddities
    .filter(({ file, key }) => file === path && key === undefined)
    .map(({ message }) => ({
      name: "vocabulary",
      ...mapChange(sides, (_, side) => (side === gguf ? message : "the folder's")),
    }));
  return { ...NOTHING, facts };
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
