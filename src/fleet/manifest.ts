import { ChatgateError } from "../chat/errors.ts";
import { isJsonObject } from "../jinja/json.ts";
import { readText, shownPath, within } from "./files.ts";
import { hash, hashes, refuseNewerFormat, validate } from "./validate.ts";
import { parseYaml, yamlValue } from "./yaml.ts";
import * as z from "zod";

export const MANIFEST_VERSION = 1;

const MANIFEST_BYTES = 2 ** 20;

const values = z.record(z.string(), z.unknown());

/** Strict, since a misspelt key would be a part of the release that nothing verifies. */
const manifestSchema = z.strictObject({
  version: z.literal(MANIFEST_VERSION),
  /** Says which files `files` would list. Absent for the first. */
  edition: z.int().positive().optional(),
  name: z.string(),
  repository: z.string().optional(),
  revision: z.string().optional(),
  format: z.enum(["files", "gguf"]),
  /** The pin of each template that is served, by name. */
  templates: hashes,
  /** The server is given its template apart from the model's files. */
  template_override: z.boolean().optional(),
  /** Copies that transformers ignores and some servers prefer, by label. */
  template_copies: hashes.optional(),
  files: hashes,
  /** What survives conversion between a folder and a GGUF. */
  vocabulary: z.strictObject({ tokens: hash, merges: hash.optional() }).optional(),
  special_tokens: z.record(z.string(), z.string()),
  /** Whether BOS is put before a text, and EOS after it. */
  add_bos_token: z.boolean().optional(),
  add_eos_token: z.boolean().optional(),
  weights: hashes.optional(),
  /** The weights' index, model code and processor settings. Empty if the folder has none; absent if unknown. */
  companions: hashes.optional(),
  renderer: z.strictObject({ version: z.string().optional(), files: hashes }).optional(),
  runtime: z.strictObject({ name: z.string(), version: z.string().optional() }).optional(),
  generation: values.optional(),
  stop_tokens: z.array(z.union([z.string(), z.number()])).optional(),
  variables: values.optional(),
});

export type Manifest = z.output<typeof manifestSchema>;

/** Reads YAML or JSON. */
export async function readManifest(file: string): Promise<Manifest> {
  const name = shownPath(file);
  const text = await readText(file, MANIFEST_BYTES);
  const [value, second] = within(name, () => parseYaml(text).map(yamlValue));
  if (second !== undefined)
    throw new ChatgateError(`${name} holds several YAML documents; keep one manifest in a file`);
  return checkedManifest(value, name);
}

export function checkedManifest(value: unknown, name: string): Manifest {
  refuseNewerFormat(name, value, MANIFEST_VERSION);
  const { version, templates } = isJsonObject(value) ? value : {};
  if (version === undefined || templates === undefined) {
    throw new ChatgateError(`${name} is not a release manifest; \`chatgate manifest NAME\` prints one`);
  }
  return validate(manifestSchema, value, () => name);
}
