import type { ReportedFinding, TemplateEvidence } from "../../gate/report.ts";
import { highlightedLines, type Run } from "./highlight.ts";
import { deferred, exact, markup, type Content, type Markup } from "./markup.ts";
import { badge, bullets, sentence } from "./parts.ts";
import { conditionAt, missedText } from "./branches.ts";
import { problemsOf } from "../problems.ts";
import { leadOf, statusOf } from "../wording.ts";

const CONTEXT_LINES = 2;
const MARKED_LINES = 8;
/** Around a finding; some templates are one line of thousands. */
const CONTEXT_CHARACTERS = 200;
const MARKED_CHARACTERS = 800;

type Place = Pick<ReportedFinding, "line" | "column" | "endLine" | "endColumn">;

/** Columns count code points, and so does this. */
function sliced(runs: readonly Run[], from: number, to: number): Run[] {
  let offset = 0;
  return runs.flatMap((run) => {
    if (offset >= to) return [];
    const characters = Array.from(run.text);
    const text = characters.slice(Math.max(0, from - offset), to - offset).join("");
    offset += characters.length;
    return text === "" ? [] : [{ ...run, text }];
  });
}

function coloured(runs: readonly Run[]): Content {
  return runs.map(({ text, kind }) => (kind ? markup`<span class="${kind}">${exact(text)}</span>` : exact(text)));
}

function clippedRuns(runs: readonly Run[], from: number, to: number, limit: number): Content {
  const end = Math.min(to, from + limit);
  return [coloured(sliced(runs, from, end)), end < to && sliced(runs, end, end + 1).length > 0 && "…"];
}

function markedLine(runs: readonly Run[], from: number, to: number): Content {
  const start = Math.max(0, from - CONTEXT_CHARACTERS);
  return [
    start > 0 && "…",
    coloured(sliced(runs, start, from)),
    markup`<mark>${clippedRuns(runs, from, to, MARKED_CHARACTERS)}</mark>`,
    clippedRuns(runs, to, Infinity, CONTEXT_CHARACTERS),
  ];
}

/** A template, highlighted, with its branch coverage in the gutter. */
export class SourceView {
  readonly template: TemplateEvidence;
  readonly #lines: Run[][];
  readonly #branches = new Map<number, { reached: number; total: number }>();

  constructor(template: TemplateEvidence) {
    this.template = template;
    this.#lines = highlightedLines(template.source.replace(/\n$/, ""));
    for (const { line, reached } of template.branches) {
      const before = this.#branches.get(line) ?? { reached: 0, total: 0 };
      this.#branches.set(line, { reached: before.reached + Number(reached), total: before.total + 1 });
    }
  }

  excerpt({ line = 1, column = 1, endLine = line, endColumn }: Place): Markup {
    const first = Math.max(1, line - CONTEXT_LINES);
    const rows = this.#lines.slice(first - 1, Math.min(endLine + CONTEXT_LINES, line + MARKED_LINES));
    const shown = rows.map((runs, index) => {
      const number = first + index;
      if (number < line || number > endLine)
        return this.#row(number, clippedRuns(runs, 0, Infinity, CONTEXT_CHARACTERS));
      const to = number === endLine && endColumn !== undefined ? endColumn - 1 : Infinity;
      return this.#row(number, markedLine(runs, number === line ? column - 1 : 0, to));
    });
    return markup`<div class="source">${shown}</div>`;
  }

  /** Ends a title that speaks of `line`. */
  conditionAt(line: number | undefined): Content {
    const condition = line === undefined ? undefined : conditionAt(this.template.branches, line);
    return condition !== undefined && [", ", sentence(condition)];
  }

  /** The page's script finds a token's line here, by the template's label. */
  whole(findings: readonly ReportedFinding[]): Markup {
    const { label, file, branches } = this.template;
    const own = findings.filter(({ template }) => template === label);
    const rows = this.#lines.map((runs, index) => {
      const notes = problemsOf(own.filter(({ line }) => line === index + 1))
        .filter(({ title }, position, all) => all.findIndex((other) => other.title === title) === position)
        .map(
          (problem) =>
            markup`<p class="inline">${badge(statusOf(problem), leadOf(problem).rule)} ${sentence(problem.title)}</p>`,
        );
      return [this.#row(index + 1, coloured(runs)), notes];
    });
    const missed = branches
      .filter(({ reached }) => !reached)
      .map(
        (branch) =>
          markup`<button class="link" data-line="${branch.line}">Line ${branch.line}</button>: ${sentence(missedText(branch))}`,
      );
    const untested = missed.length > 0 && markup`<p>Branches that no case takes:</p>${bullets(missed)}`;
    const coverage =
      branches.length > 0 && `, ${branches.length - missed.length} of ${branches.length} branches reached`;
    const summary = markup`<summary><code>${label}</code> <span class="muted">${file}${coverage}</span></summary>`;
    const body = deferred(markup`${untested}<div class="source">${rows}</div>`);
    return markup`<details data-source="${label}">${summary}${body}</details>`;
  }

  #row(number: number, code: Content): Markup {
    const { reached = 0, total = 0 } = this.#branches.get(number) ?? {};
    const kind = reached === total ? "reached" : "missed";
    const gutter =
      total === 0
        ? markup`<span></span>`
        : markup`<span class="${kind}" title="${reached} of the ${total} branches that this line decides are reached">${reached}/${total}</span>`;
    return markup`<div class="line" data-number="${number}">${gutter}<code>${code}</code></div>`;
  }
}

export function viewOf(views: readonly SourceView[], label: string | undefined): SourceView | undefined {
  return views.find(({ template }) => template.label === label);
}
