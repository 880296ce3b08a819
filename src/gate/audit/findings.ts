import type { AuditOptions } from "./audit.ts";
import type { Change } from "./against.ts";
import type { AuditProblem, AuditReport, RowPlace } from "./report.ts";
import type { ChatRequest } from "../../chat/request.ts";
import { Groups, Lengths } from "./tally.ts";
import type { RowResult } from "./auditor.ts";

type ProblemName = Omit<AuditProblem, "rows" | "examples">;
type Counts = Pick<
  AuditReport,
  "rows" | "unreadable" | "flagged" | "tokens" | "lengths" | "shapes" | "problems" | "sessions"
>;

/** Adds up the verdicts of rows. */
export class Findings {
  /** The first request that showed each problem, where cases are wanted. */
  readonly cases: { readonly rule: string; readonly request: ChatRequest }[] = [];
  readonly changes = new Groups<Change>();
  readonly assumptions = new Set<string>();
  changed = 0;
  readonly #options: Pick<AuditOptions, "showText" | "saveCases">;
  readonly #counts = { rows: 0, unreadable: 0, flagged: 0 };
  readonly #sessions = { conversations: 0, continued: 0, breaks: 0, recomputedTokens: 0 };
  readonly #problems = new Groups<ProblemName>();
  readonly #breaks = new Groups<{ message: string }>();
  readonly #lengths = new Lengths();
  readonly #shapes = new Map<string, number>();

  constructor(options: Pick<AuditOptions, "showText" | "saveCases">) {
    this.#options = options;
  }

  add(place: RowPlace, { shape, faults, request, lengths, assumed, change, turns }: RowResult): void {
    const { showText, saveCases } = this.#options;
    this.#counts.rows++;
    if (faults.length > 0) this.#counts.flagged++;
    if (shape === undefined) this.#counts.unreadable++;
    else this.#shapes.set(shape, (this.#shapes.get(shape) ?? 0) + 1);
    for (const tokens of lengths) this.#lengths.add(tokens);
    if (assumed !== undefined) this.assumptions.add(assumed);
    for (const { rule, message, line, repair, detail } of faults) {
      const example = showText && detail !== undefined ? { ...place, detail } : place;
      const isNew = this.#problems.add({ rule, message, ...(line && { line }), repair }, [example]);
      if (isNew && saveCases && request) this.cases.push({ rule, request });
    }
    if (change) this.changes.add(change, [place]);
    if (change) this.changed++;
    for (const { continues, cause, recomputed } of turns) {
      this.#sessions[continues ? "continued" : "conversations"]++;
      this.#sessions.recomputedTokens += recomputed;
      if (cause === undefined) continue;
      this.#sessions.breaks++;
      this.#breaks.add({ message: cause }, [place]);
    }
  }

  counts(files: readonly string[], hasIds: boolean): Counts {
    return {
      ...this.#counts,
      tokens: hasIds ? this.#lengths.summary() : null,
      lengths: this.#lengths.rounded(),
      shapes: Object.fromEntries([...this.#shapes].toSorted(([a], [b]) => (a < b ? -1 : 1))),
      problems: this.#problems.list(files),
      sessions: { ...this.#sessions, causes: this.#breaks.list(files) },
    };
  }
}
