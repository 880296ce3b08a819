import { CHECKS } from "../../checks/finding.ts";
import type { Golden } from "../../checks/golden/golden.ts";
import { nameProblem } from "../names.ts";
import { hash, hashes } from "../validate.ts";
import { SERVER_NAMES } from "../../servers/names.ts";
import { TRANSFORMERS_VERSIONS } from "../../chat/transformers.ts";
import * as z from "zod";

export const LOCK_VERSION = 1;

const stops = z.array(z.union([z.number(), z.string()]));

const reviewSchema = z.object({
  /** Tells the finding from every other; its first six digits are the finding's id. */
  fingerprint: z.string(),
  check: z.enum(CHECKS),
  rule: z.string(),
  /** The label of the template, and the pin that the acceptance holds for. */
  template: z.string(),
  pin: hash,
  line: z.number().optional(),
  message: z.string(),
  /** For a contract finding, digests of the conversation that showed it and of the code to blame. */
  fault: z.object({ request: z.string().optional(), code: z.string().optional() }).optional(),
  reason: z.string(),
});

/** `lock.json`. Later releases may add keys; they raise `version` when an older one must not read it. */
export const lockSchema = z.object({
  version: z.literal(LOCK_VERSION),
  /** Which rules, built-in cases, profile keys and pinned files it was recorded with. The first release wrote none. */
  edition: z.int().positive().default(1),
  /** Of the last `record` that changed something. */
  reason: z.string(),
  /** `source` is the config's, so that an edit there is noticed; it is a folder when the files were copied. */
  hub: z.object({ source: z.string(), repository: z.string(), commit: z.string() }).optional(),
  /** Absent for transformers. */
  server: z.enum(SERVER_NAMES).optional(),
  /** Absent for the default. */
  transformers: z.enum(TRANSFORMERS_VERSIONS).optional(),
  templates: z.array(
    z.object({
      label: z.string(),
      name: z.string(),
      role: z.enum(["loaded", "shadowed", "processor", "override"]),
      pin: hash,
    }),
  ),
  files: hashes,
  renderer: z.object({ version: z.string().optional(), files: hashes }).optional(),
  specialTokens: z.record(z.string(), z.string()),
  stopTokens: stops,
  /** The config's `stop_tokens:`. */
  configuredStopTokens: stops.optional(),
  profile: z.record(z.string(), z.string()),
  cases: z.array(
    z.object({
      name: z.string().refine((name) => nameProblem(name) === undefined, "is not a case's name"),
      kind: z.enum(["built-in", "user", "generated"]),
      /** Why its golden last changed. */
      reason: z.string(),
    }),
  ),
  /** Ids of the warnings at the last `record`. */
  warnings: z.array(z.string()),
  reviews: z.array(reviewSchema),
});

export type Lock = z.output<typeof lockSchema>;
export type Review = z.output<typeof reviewSchema>;

/** Everything in `chatgate/NAME/`. */
export interface LockFolder {
  readonly lock: Lock;
  /** By case name. A case of the lock whose files are gone is absent. */
  readonly goldens: ReadonlyMap<string, Golden>;
  /** The stored copy of each pinned or reviewed template, by pin, with LF newlines. */
  readonly templateTexts: ReadonlyMap<string, string>;
}

export interface StoredLock extends LockFolder {
  readonly path: string;
  /** `lock.json` as it was read, to notice a writer that came between. */
  readonly lockText: string;
  /** Cases that have files in the folder and no entry in the lock. */
  readonly strays: readonly string[];
}
