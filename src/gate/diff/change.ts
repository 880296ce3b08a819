import type { Change } from "../diff-report.ts";

export const SIDES = ["old", "new"] as const;

export const otherThan = (side: keyof Change<unknown>): keyof Change<unknown> => (side === "old" ? "new" : "old");

export function mapChange<From, To>(
  change: Change<From>,
  map: (value: From, side: keyof Change<From>) => To,
): Change<To> {
  return { old: map(change.old, "old"), new: map(change.new, "new") };
}

export async function awaitChange<Value>(change: Change<Promise<Value>>): Promise<Change<Value>> {
  const [before, after] = await Promise.all([change.old, change.new]);
  return { old: before, new: after };
}
