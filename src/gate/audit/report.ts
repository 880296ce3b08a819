export interface RowPlace {
  readonly file: string;
  /** From 1: the line, or the place in an array or table. */
  readonly row: number;
}

export interface AuditExample extends RowPlace {
  /** The particulars, which may quote the row. Only with `showText`. */
  readonly detail?: string;
}

/** Rows that have one cause in common. */
export interface AuditGroup {
  readonly message: string;
  /** Of the template. */
  readonly line?: number;
  readonly rows: number;
  readonly examples: readonly AuditExample[];
}

export interface AuditProblem extends AuditGroup {
  readonly rule: string;
  readonly repair: string;
}

export interface AuditSessions {
  readonly conversations: number;
  /** Requests that continue an earlier one. */
  readonly continued: number;
  /** Those of them whose prompt does not start with the earlier one's. */
  readonly breaks: number;
  /** Tokens of the earlier prompts that the cache could not serve. */
  readonly recomputedTokens: number;
  readonly causes: readonly AuditGroup[];
}

export interface AuditReport {
  readonly version: 1;
  readonly command: "audit";
  readonly ok: boolean;
  readonly source: string;
  /** What was asked for. Only reports that agree on this can be merged. */
  readonly settings: {
    /** Stands for the templates and the tokenizer. */
    readonly model: string;
    readonly server: string;
    readonly training: boolean;
    readonly maxTokens: number | null;
    readonly shard?: { readonly index: number; readonly count: number };
  };
  readonly files: readonly string[];
  readonly rows: number;
  readonly unreadable: number;
  /** Unreadable rows included. */
  readonly flagged: number;
  /** Of the rows that have a prompt. Null with no tokenizer. */
  readonly tokens: { readonly total: number; readonly p50: number; readonly p99: number; readonly max: number } | null;
  /** How many rows have each length, rounded to three digits. */
  readonly lengths: { readonly tokens: readonly number[]; readonly rows: readonly number[] };
  readonly shapes: Readonly<Record<string, number>>;
  readonly problems: readonly AuditProblem[];
  readonly sessions: AuditSessions;
  readonly against?: { readonly source: string; readonly changed: number; readonly causes: readonly AuditGroup[] };
  /** What was not checked, or is approximate. */
  readonly notes: readonly string[];
}

export interface RowVerdict extends RowPlace {
  /** Of the longer side, for a preference. 0 for a row with no prompt, and null with no tokenizer. */
  readonly tokens: number | null;
  readonly rules: readonly string[];
  /** With `against`. */
  readonly changed?: boolean;
}
