import { PROFILE_KEYS, type KeyDefinition } from "../probe/profile/keys.ts";
import { PARSER_KEYS } from "./parsers/keys.ts";
import type { Edition } from "../edition.ts";

/** Every key that a report's profile may hold, in display order. */
export const ALL_PROFILE_KEYS: Readonly<Record<string, KeyDefinition>> = { ...PROFILE_KEYS, ...PARSER_KEYS };

export const editionOfKey = (key: string): Edition => ALL_PROFILE_KEYS[key]?.since ?? 1;

/** A lock that is older than this may hold the value for a model that now gets another. */
export const editionOfValue = (key: string, value = ""): Edition =>
  Object.entries(ALL_PROFILE_KEYS[key]?.revised ?? {}).find(([each]) => each === value)?.[1] ?? editionOfKey(key);
