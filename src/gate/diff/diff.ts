import { ChatgateError } from "../../chat/errors.ts";
import { BUILT_IN_CASES } from "../../conversation/built-in-cases.ts";
import { analysisOf } from "../check/cached-checks.ts";
import { remarksOn } from "../check/model-report.ts";
import type { Change, DiffReport } from "../diff-report.ts";
import type { FleetOptions } from "../options.ts";
import { awaitChange, mapChange, SIDES } from "./change.ts";
import { analysisCases, distinctCases } from "./conversations.ts";
import { VARIED_CASES } from "../../conversation/variations/text.ts";
import { diffEvidence } from "./evidence.ts";
import { changedFacts } from "./facts.ts";
import { compareGguf, withOwnIds } from "./gguf.ts";
import { comparePairing, pairingsOf, type Pairing, type PairingResult } from "./pairing.ts";
import { casesOn, grouped } from "./prompts.ts";
import { branchCount } from "./reach.ts";
import { newSecurityFindings } from "./security.ts";
import { completed, openSides, type Side } from "./sides.ts";
import { changedFiles, changedTemplates, templateDiff } from "./sources.ts";
import { AWKWARD_TOOL_CASES } from "../../conversation/variations/tools.ts";
import type { ServerOptions } from "../../servers/serve.ts";
import { mustLeaveCache, withoutCache } from "../../model/cache.ts";
import { compareTokenizers } from "./tokenizers.ts";

export interface DiffOptions extends FleetOptions, ServerOptions {
  /** Adds the new templates and some explained prompts to the report. */
  readonly evidence?: boolean | undefined;
}

/** What a model update changes. Each side is a source, the name of a model of the fleet, or `lock:NAME`. */
export async function diff(before: string, after: string, options: DiffOptions = {}): Promise<DiffReport> {
  if (mustLeaveCache(options)) return withoutCache(() => diff(before, after, options));
  const opened = mapChange(await openSides({ old: before, new: after }, options), withOwnIds);
  try {
    return await compareSides(opened, options);
  } finally {
    for (const side of SIDES) await opened[side].model.tokenizer?.release();
  }
}

/** @internal */
export async function compareSides(opened: Change<Side>, options: DiffOptions): Promise<DiffReport> {
  const sides = { old: await completed(opened.old, opened.new), new: await completed(opened.new, opened.old) };
  const models = mapChange(sides, ({ model }) => model);
  const files = mapChange(models, (model) => model.files);
  const analyses = await awaitChange(
    mapChange(sides, (side) =>
      analysisOf(
        { model: side.model, variables: side.variables, cases: casesOn(side, BUILT_IN_CASES) },
        { portability: [] },
      ),
    ),
  );
  const tokenizers = await compareTokenizers(models);
  const known = distinctCases([
    ...BUILT_IN_CASES,
    ...SIDES.flatMap((side) => sides[side].cases),
    ...VARIED_CASES,
    ...AWKWARD_TOOL_CASES,
    ...SIDES.flatMap((side) => analysisCases(analyses[side])),
    ...tokenizers.cases,
  ]);

  const changed = changedTemplates(files);
  const results: PairingResult[] = [];
  for (const pairing of pairingsOf(sides, changed)) results.push(await comparePairing(pairing, known));
  if (results.every(({ rendered }) => rendered === 0)) {
    throw new ChatgateError("neither side renders any conversation, so nothing was compared; `chatgate scan` says why");
  }

  const { differences, remarks: unavoidable } = await tokenizers.sift(results.flatMap((result) => result.differences));
  const [text, ids, masks] = [grouped(differences, "text"), grouped(differences, "ids"), grouped(differences, "masks")];
  const stated = await changedFacts(
    models,
    mapChange(analyses, ({ profile }) => profile),
  );
  const header = await compareGguf(sides);
  const facts = [...stated.facts, ...tokenizers.facts, ...header.facts];
  const remarks = [...unavoidable, ...stated.remarks, ...header.remarks];
  const security = newSecurityFindings(
    mapChange(analyses, ({ findings }) => findings),
    files.new.templates,
  );
  const unreached = results.flatMap((result) => result.unreached);
  const ok =
    [differences, facts, unreached, security.filter(({ status }) => status === "blocking")].flat().length === 0;
  return {
    version: 1,
    command: "diff",
    ok,
    sources: mapChange(sides, ({ name }) => name),
    templates: changed.map((pair) => templateDiff(pair, files)),
    files: changedFiles(files),
    text,
    ids,
    ...(masks.length > 0 && { masks }),
    facts,
    security,
    unreached,
    conversations: Math.max(...results.map(({ conversations }) => conversations)),
    branches: mapChange(sides, (_, side) => branchCount(results.flatMap(({ reaches }) => reaches[side]))),
    skipped: [...uncomparedIds(sides), ...header.skipped],
    remarks: [...(ok && changed.length > 0 ? [editRemark(results)] : []), ...remarks, ...sourceRemarks(opened, sides)],
    ...(options.evidence && { evidence: await diffEvidence(sides, results, [...text, ...ids, ...masks], security) }),
  };
}

function editRemark(results: readonly PairingResult[]): string {
  const { length } = results.flatMap(({ editedLines }) => editedLines);
  if (length > 0)
    return `code was edited on ${length} ${length === 1 ? "line" : "lines"}, and no conversation shows an effect`;
  return "the templates compared differ only in comments and layout, so this holds for every branch, reached or not";
}

function uncomparedIds(sides: Pairing): string[] {
  const reasons = SIDES.flatMap((side) => {
    const access = sides[side].model.files.tokenizer;
    return access.available ? [] : [{ side, reason: access.reason }];
  });
  if (reasons.length === 2 && reasons[0]?.reason === reasons[1]?.reason) return [`ids: ${reasons[0]?.reason}`];
  return reasons.map(({ side, reason }) => `ids of the ${side} side: ${reason}`);
}

function sourceRemarks(opened: Change<Side>, sides: Pairing): string[] {
  const remarks = SIDES.flatMap((side) =>
    opened[side].model.files === sides[side].model.files
      ? remarksOn(sides[side].model)
      : [
          `the ${side} side is a bare template, so it takes the other side's tokenizer and special tokens`,
          ...sides[side].model.caveats,
        ],
  );
  return [...new Set(remarks)];
}
