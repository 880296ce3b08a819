import { ChatgateError } from "../chat/errors.ts";
import { readServedTemplates } from "../engines/servers/llama-server.ts";
import { checkedManifest, readManifest, type Manifest } from "../fleet/manifest.ts";
import { sha256 } from "../model/hash.ts";
import type { ModelFiles } from "../model/model.ts";
import { openModel, SUPPLIED_PREFIX } from "../model/open.ts";
import { vocabularyHashes } from "../model/vocabulary-hashes.ts";
import { weightHashes } from "../model/weights.ts";
import { contentsOf } from "./manifest.ts";
import { downloadProgress, type Progress } from "./options.ts";

export interface VerifyOptions {
  /** The template file that the deployed server is given instead of the model's own. */
  readonly template?: string | undefined;
  /** The deployed tokenizer folder, for a release that has one apart from its source. */
  readonly tokenizer?: string | undefined;
  /** `false` leaves out the weights, which are otherwise read through when the manifest lists them. */
  readonly weights?: boolean | undefined;
  /** The name that a server with several models knows this one by. */
  readonly model?: string | undefined;
  /** The environment variable that holds the server's API key. */
  readonly keyVariable?: string | undefined;
  readonly progress?: Progress | undefined;
}

export interface Comparison {
  readonly kind: "template" | "file" | "vocabulary" | "special token" | "weights";
  readonly name: string;
  /** Absent for what only the deployed copy has. */
  readonly expected: string | undefined;
  /** Absent for what the deployed copy lacks. */
  readonly actual: string | undefined;
}

export interface VerifyResult {
  readonly version: 1;
  readonly ok: boolean;
  readonly name: string;
  readonly differences: readonly Comparison[];
  readonly matches: readonly Comparison[];
  /** Parts of the release that `ok` says nothing about, each with the reason. */
  readonly unchecked: readonly string[];
  readonly hint?: string | undefined;
}

interface Examined extends Pick<VerifyResult, "unchecked" | "hint"> {
  readonly comparisons: readonly Comparison[];
}

type Values = Readonly<Record<string, string | undefined>>;

const SERVER_TEMPLATES = ["default", "tool_use"];

/** Compares a deployed source, or the llama-server at a URL, with a manifest or the file that holds one. */
export async function verify(
  manifest: string | Manifest,
  source: string,
  options: VerifyOptions = {},
): Promise<VerifyResult> {
  const release =
    typeof manifest === "string" ? await readManifest(manifest) : checkedManifest(manifest, "the manifest");
  const examine = /^https?:\/\//i.test(source) ? examineServer : examineFiles;
  const { comparisons, unchecked, hint } = await examine(release, source, options);
  if (comparisons.length === 0)
    throw new ChatgateError(`the manifest of ${release.name} lists nothing that this source can show`);
  const differences = comparisons.filter(({ expected, actual }) => expected !== actual);
  return {
    version: 1,
    ok: differences.length === 0,
    name: release.name,
    differences,
    matches: comparisons.filter(({ expected, actual }) => expected === actual),
    unchecked: release.renderer ? [...unchecked, "the renderer, which is the application's own code"] : unchecked,
    hint,
  };
}

function compared(kind: Comparison["kind"], expected: Values = {}, actual: Values = {}): Comparison[] {
  const [wanted, found] = [new Map(Object.entries(expected)), new Map(Object.entries(actual))];
  const names = new Set([...wanted.keys(), ...found.keys()]);
  return [...names].map((name) => ({ kind, name, expected: wanted.get(name), actual: found.get(name) }));
}

const isInBoth = ({ expected, actual }: Comparison): boolean => expected !== undefined && actual !== undefined;

async function examineServer({ templates }: Manifest, url: string, options: VerifyOptions): Promise<Examined> {
  if (options.template !== undefined || options.tokenizer !== undefined) {
    throw new ChatgateError("a server is asked for its own template; leave out --template and --tokenizer");
  }
  const { model, keyVariable } = options;
  const served = Object.entries(await readServedTemplates({ name: "llama-server", url, model, keyVariable }));
  const pins = served.map(([name, text]) => {
    const possible = storedForms(text).map(sha256);
    return [name, possible.find((pin) => pin === templates[name]) ?? possible[0]] as const;
  });
  const all = compared("template", templates, Object.fromEntries(pins));
  const unused = all.filter(({ name }) => !SERVER_TEMPLATES.includes(name));
  return {
    comparisons: all.filter((each) => !unused.includes(each)),
    unchecked: [
      ...unused.map(({ name }) => `the ${name} template, which llama-server never uses`),
      "the tokenizer and weights, which a server does not show; verify its GGUF too",
    ],
  };
}

/** The texts that llama-server shows as `served`: it makes newlines LF and drops a final one, as Jinja does. */
function storedForms(served: string): string[] {
  const forms = served.endsWith("\n") ? [`${served}\n`] : [served, `${served}\n`];
  return [...forms, ...forms.map((text) => text.replaceAll("\n", "\r\n"))];
}

async function examineFiles(release: Manifest, source: string, options: VerifyOptions): Promise<Examined> {
  const { template, tokenizer } = options;
  const { files } = await openModel(source, { template, tokenizer, progress: downloadProgress(options.progress) });
  const parts = [
    examineTemplates(release, files),
    await examineTokenizer(release, files, options),
    await examineWeights(release, files, options),
  ];
  return {
    comparisons: parts.flatMap(({ comparisons }) => comparisons),
    unchecked: parts.flatMap(({ unchecked }) => unchecked),
    hint: parts.find(({ hint }) => hint)?.hint,
  };
}

function examineTemplates(release: Manifest, files: ModelFiles): Examined {
  const deployed = contentsOf(files);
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

async function examineTokenizer(release: Manifest, files: ModelFiles, options: VerifyOptions): Promise<Examined> {
  if (Object.keys(release.files).length === 0) {
    return { comparisons: [], unchecked: ["the tokenizer, which the manifest does not list"] };
  }
  const deployed = contentsOf(files);
  const converted = release.format !== deployed.format && release.vocabulary && (await vocabularyHashes(files));
  if (converted) {
    const ends = compared("special token", release.special_tokens, files.specialTokens).filter(({ name }) =>
      /^[be]os_token$/.test(name),
    );
    return {
      comparisons: [...compared("vocabulary", release.vocabulary, converted), ...ends].filter(isInBoth),
      unchecked: ["the tokenizer's settings and stop tokens, which a GGUF and a folder keep in different forms"],
    };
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
