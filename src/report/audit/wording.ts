// What every format of an audit says.
import type { AuditGroup, AuditReport } from "../../gate/audit/report.ts";

export const figure = (count: number): string => count.toLocaleString("en");
const many = (count: number, noun: string): string => `${figure(count)} ${noun}${count === 1 ? "" : "s"}`;

export function shareOf(count: number, whole: number): string {
  const percent = (100 * count) / Math.max(1, whole);
  return count > 0 && percent < 0.05 ? "<0.1%" : `${percent.toFixed(1)}%`;
}

export function auditHeadline({ rows, flagged, unreadable: unread, source }: AuditReport): string {
  if (flagged === 0) return `${many(rows, "row")} audited on ${source}: none is flagged`;
  const unreadText = unread > 0 ? `, ${figure(unread)} of them unreadable` : "";
  return `${figure(flagged)} of ${many(rows, "row")} flagged on ${source} (${shareOf(flagged, rows)})${unreadText}`;
}

export const causeText = ({ message, line }: AuditGroup): string =>
  line === undefined ? message : `${message} (line ${line})`;

export function examplesText({ examples, rows }: AuditGroup, { files }: AuditReport): string {
  const places = examples.map(({ file, row }, index) =>
    files.length === 1 || examples[index - 1]?.file === file ? `${row}` : `${file}:${row}`,
  );
  return `${rows === 1 ? "row" : "rows"} ${places.join(", ")}${rows > examples.length ? ", …" : ""}`;
}

export function tokensText({ tokens }: AuditReport): string | undefined {
  if (!tokens) return undefined;
  return `${figure(tokens.total)} in all; p50 ${figure(tokens.p50)}, p99 ${figure(tokens.p99)}, max ${figure(tokens.max)}`;
}

export interface Aside {
  readonly title: string;
  readonly summary: string;
  readonly causes: readonly AuditGroup[];
}

/** What is counted, but flags no row. */
export function asidesOf({ sessions, against, rows, tokens }: AuditReport): Aside[] {
  const { conversations, continued, breaks, recomputedTokens, causes } = sessions;
  const cost = tokens ? `, so ${many(recomputedTokens, "token")} must be computed again` : "";
  const cache =
    breaks === 0 ? "each prompt starts with the one before" : `the prefix changes in ${many(breaks, "request")}${cost}`;
  return [
    ...(continued > 0 ? [{ title: "Cache", summary: `${many(conversations, "conversation")}; ${cache}`, causes }] : []),
    ...(against
      ? [
          {
            title: "Against",
            summary: `${against.source} changes ${many(against.changed, "row")} (${shareOf(against.changed, rows)})`,
            causes: against.causes,
          },
        ]
      : []),
  ];
}
