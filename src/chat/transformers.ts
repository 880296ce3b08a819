import { quote } from "../jinja/visible.ts";
import { ChatgateError } from "./errors.ts";

/** The releases of transformers that we reproduce. */
export const TRANSFORMERS_VERSIONS = ["5.17.0", "5.27.1"] as const;

export type TransformersVersion = (typeof TRANSFORMERS_VERSIONS)[number];

export const DEFAULT_TRANSFORMERS = TRANSFORMERS_VERSIONS[0];
export const NEWER_TRANSFORMERS = TRANSFORMERS_VERSIONS[1];

/** The last part of a version may be left out. */
export const SHORT_VERSIONS = TRANSFORMERS_VERSIONS.map((version) => version.replace(/\.\d+$/, ""));

export interface TransformersOptions {
  /** The release of transformers whose prompts and ids are wanted. The default is 5.17.0. */
  readonly transformers?: TransformersVersion | undefined;
}

/** Undefined where none is chosen. */
export function chosenTransformers({
  transformers,
}: {
  readonly transformers?: unknown;
}): TransformersVersion | undefined {
  if (transformers === undefined) return undefined;
  const written = typeof transformers === "string" ? transformers : JSON.stringify(transformers);
  const version = TRANSFORMERS_VERSIONS.find((each, index) => each === written || SHORT_VERSIONS[index] === written);
  if (version) return version;
  throw new ChatgateError(
    `chatgate does not reproduce transformers ${quote(written)}; choose ${TRANSFORMERS_VERSIONS.join(" or ")}`,
  );
}
