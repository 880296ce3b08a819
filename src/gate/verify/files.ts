import type { Manifest } from "../../fleet/manifest.ts";
import { companionHashes, unpinnedFiles } from "../../model/companions.ts";
import type { LoadedModel } from "../../model/loaded-model.ts";
import type { ModelFiles } from "../../model/model.ts";
import { openModel } from "../../model/open.ts";
import { SUPPLIED_PREFIX } from "../../model/pinned-files.ts";
import { vocabularyHashes } from "../../model/vocabulary-hashes.ts";
import { weightHashes } from "../../model/weights.ts";
import { addsBos } from "../added-bos.ts";
import { contentsOf } from "../manifest.ts";
import { downloadProgress } from "../options.ts";
import { examineAddedEnds } from "./added-ends.ts";
import { compared, joined, type Comparison, type Examined } from "./comparison.ts";
import type { VerifyOptions } from "./options.ts";

const isInBoth = ({ expected, actual }: Comparison): boolean => expected !== undefined && actual !== undefined;

export async function examineFiles(release: Manifest, source: string, options: VerifyOptions): Promise<Examined> {
  const { template, tokenizer } = options;
  const model = await openModel(source, {
    template,
    tokenizer,
    edition: release.edition ?? 1,
    progress: downloadProgress(options.progress),
  });
  const { files } = model;
  try {
    return joined([
      examineTemplates(release, files),
      await examineTokenizer(release, model, options),
      await examineWeights(release, files, options),
      await examineCompanions(release, files, options),
    ]);
  } finally {
    await model.tokenizer?.release();
  }
}

function examineTemplates(release: Manifest, files: ModelFiles): Examined {
  const deployed = contentsOf(files, release.edition);
  const served = compared("template", release.templates, deployed.templates);
  if (deployed.template_override) return { comparisons: served, unchecked: [] };
  if (!release.template_override) {
    const copies = compared("template", release.template_copies, deployed.template_copies);
    // A conversion keeps only the templates that are loaded.
    const kept = copies.filter(({ actual }) => actual !== undefined || release.format === deployed.format);
    return { comparisons: [...served, ...kept], unchecked: [] };
  }
  // The override may have been written into the model, and then a server must find it wherever it looks.
  const expected = release.templates["default"];
  const preferred = files.templates.filter(({ role }) => role === "processor");
  const comparisons = [
    ...served,
    ...preferred.map(({ label, pin }) => ({ kind: "template", name: label, expected, actual: pin }) as const),
  ];
  const hint = "This release serves a template from a file of its own. Name the deployed one with --template FILE.";
  return { comparisons, unchecked: [], hint: comparisons.some(({ actual }) => actual !== expected) ? hint : undefined };
}

async function examineTokenizer(release: Manifest, model: LoadedModel, options: VerifyOptions): Promise<Examined> {
  const { files } = model;
  if (Object.keys(release.files).length === 0) {
    return { comparisons: [], unchecked: ["the tokenizer, which the manifest does not list"] };
  }
  const deployed = contentsOf(files, release.edition);
  const converted = release.format !== deployed.format && release.vocabulary && vocabularyHashes(files);
  if (converted) {
    const ends = compared("special token", release.special_tokens, files.specialTokens).filter(({ name }) =>
      /^[be]os_token$/.test(name),
    );
    const comparisons = [...compared("vocabulary", release.vocabulary, converted), ...ends].filter(isInBoth);
    const rest = "the pre-tokenizer, other tokenizer settings and stop tokens";
    return joined([
      { comparisons, unchecked: [`${rest}, which a GGUF and a folder keep in different forms`] },
      examineAddedEnds(release, {
        model,
        format: deployed.format,
        addsBos: await addsBos(model),
        addsEos: files.addsEos,
      }),
    ]);
  }
  const all = compared("file", release.files, deployed.files);
  // Such a folder gives the gate its ids, and a server that has the GGUF never reads it.
  const apart = deployed.format === "gguf" && options.tokenizer === undefined;
  const comparisons = all.filter(({ name }) => !(apart && name.startsWith(SUPPLIED_PREFIX)));
  return {
    comparisons,
    unchecked: comparisons.length < all.length ? ["the tokenizer folder; name it with --tokenizer"] : [],
  };
}

async function examineWeights(release: Manifest, files: ModelFiles, options: VerifyOptions): Promise<Examined> {
  if (!release.weights) return { comparisons: [], unchecked: ["the weights, which the manifest does not list"] };
  if (options.weights === false) return { comparisons: [], unchecked: ["the weights, as asked"] };
  const found = await weightHashes(files, { compute: true, progress: downloadProgress(options.progress) });
  // A GGUF is loaded by its path, so it may be renamed; its shards keep their order.
  const names = release.format === "gguf" && files.kind === "gguf" ? Object.keys(release.weights).toSorted() : [];
  const renamed = Object.entries(found).map(([name, hash], index) => [names[index] ?? name, hash] as const);
  const comparisons = compared("weights", release.weights, Object.fromEntries(renamed));
  const hint = "To verify a copy that has no weights, or converted ones, add --no-weights.";
  return { comparisons, unchecked: [], hint: comparisons.some(isInBoth) ? undefined : hint };
}

async function examineCompanions(release: Manifest, files: ModelFiles, options: VerifyOptions): Promise<Examined> {
  const found =
    release.companions && options.weights !== false ? await companionHashes(files, release.edition) : undefined;
  const comparisons = found ? compared("file", release.companions, found) : [];
  const names = new Set([...Object.keys(release.companions ?? {}), ...(await unpinnedFiles(files, release.edition))]);
  const others = [...names].filter((name) => !comparisons.some((each) => each.name === name));
  return { comparisons, unchecked: others.length > 0 ? [`other files: ${others.toSorted().join(", ")}`] : [] };
}
