// Counts that take the same memory for any number of rows, and that add up across reports.
import type { AuditExample, AuditGroup, AuditReport } from "./report.ts";

const MOST_EXAMPLES = 5;
/** A hostile log could give each row a cause of its own. */
const MOST_GROUPS = 500;

type Named = Omit<AuditGroup, "rows" | "examples"> & { readonly rule?: string };

export class Groups<Name extends Named> {
  readonly #groups = new Map<string, { name: Name; rows: number; examples: AuditExample[] }>();

  /** One row, or `merging` rows of another report. True for the first of a group. */
  add(given: Name, examples: readonly AuditExample[], merging?: number): boolean {
    const rows = merging ?? 1;
    const keyOf = ({ rule, message, line }: Named): string => `${rule} ${line} ${message}`;
    const fits = this.#groups.size < MOST_GROUPS || this.#groups.has(keyOf(given));
    const name = fits ? given : { ...given, message: "other causes", line: undefined };
    const group = this.#groups.get(keyOf(name)) ?? { name, rows: 0, examples: [] };
    this.#groups.set(keyOf(name), group);
    group.rows += rows;
    if (group.examples.length < MOST_EXAMPLES || merging) group.examples.push(...examples);
    return group.rows === rows;
  }

  /** The largest first, each with its earliest examples. */
  list(files: readonly string[]): (Name & AuditGroup)[] {
    const inOrder = (a: AuditExample, b: AuditExample): number =>
      files.indexOf(a.file) - files.indexOf(b.file) || a.row - b.row;
    const label = ({ rule, message, line }: Named): string => `${rule} ${message} ${line}`;
    return [...this.#groups.values()]
      .toSorted((a, b) => b.rows - a.rows || (label(a.name) < label(b.name) ? -1 : 1))
      .map(({ name, rows, examples }) => ({
        ...name,
        rows,
        examples: examples.toSorted(inOrder).slice(0, MOST_EXAMPLES),
      }));
  }
}

export class Lengths {
  readonly #rows = new Map<number, number>();

  add(tokens: number, rows = 1): void {
    this.#rows.set(tokens, (this.#rows.get(tokens) ?? 0) + rows);
  }

  #sorted(): [tokens: number, rows: number][] {
    return [...this.#rows].toSorted(([a], [b]) => a - b);
  }

  /** Percentiles are by nearest rank. */
  summary(): NonNullable<AuditReport["tokens"]> {
    const sorted = this.#sorted();
    const count = sorted.reduce((sum, [, rows]) => sum + rows, 0);
    const at = (percent: number): number => {
      let seen = 0;
      return sorted.find(([, rows]) => (seen += rows) >= (count * percent) / 100)?.[0] ?? 0;
    };
    return {
      total: sorted.reduce((sum, [tokens, rows]) => sum + tokens * rows, 0),
      p50: at(50),
      p99: at(99),
      max: at(100),
    };
  }

  rounded(): AuditReport["lengths"] {
    const rounded = new Lengths();
    for (const [tokens, rows] of this.#rows) rounded.add(Number(tokens.toPrecision(3)), rows);
    const sorted = rounded.#sorted();
    return { tokens: sorted.map(([tokens]) => tokens), rows: sorted.map(([, rows]) => rows) };
  }
}
