/**
 * The set of rules, built-in cases, profile keys and pinned files that a release has. Each of them says which edition
 * brought it, and a lock says which edition recorded it, so that an upgrade can tell what is new to a fleet.
 */
export type Edition = 1 | 2;

export const EDITION: Edition = 2;
