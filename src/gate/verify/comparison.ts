export interface Comparison {
  readonly kind: "template" | "file" | "vocabulary" | "special token" | "weights" | "setting" | "rendering";
  readonly name: string;
  /** Absent for what only the deployed copy has. */
  readonly expected: string | undefined;
  /** Absent for what the deployed copy lacks. */
  readonly actual: string | undefined;
}

export interface Examined {
  readonly comparisons: readonly Comparison[];
  readonly unchecked: readonly string[];
  readonly hint?: string | undefined;
}

type Values = Readonly<Record<string, string | undefined>>;

export function compared(kind: Comparison["kind"], expected: Values = {}, actual: Values = {}): Comparison[] {
  const [wanted, found] = [new Map(Object.entries(expected)), new Map(Object.entries(actual))];
  const names = new Set([...wanted.keys(), ...found.keys()]);
  return [...names].map((name) => ({ kind, name, expected: wanted.get(name), actual: found.get(name) }));
}

export function joined(parts: readonly Examined[]): Examined {
  return {
    comparisons: parts.flatMap(({ comparisons }) => comparisons),
    unchecked: parts.flatMap(({ unchecked }) => unchecked),
    hint: parts.find(({ hint }) => hint)?.hint,
  };
}
