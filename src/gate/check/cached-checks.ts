import { parseJson, stringifyJson } from "../../chat/json.ts";
import type { Analysis, AnalysisOptions } from "../../checks/offline.ts";
import { cached } from "../../model/cache.ts";
import type { Subject } from "../../probe/subject.ts";
import { serverOf } from "../../servers/served-model.ts";
import { basename, sep } from "node:path";

/**
 * The key holds all that `analyse` is given, so a hit cannot differ from a fresh run. Only paths are left out, so
 * that a moved checkout finds its entries: each is numbered, and a finding's place is stored by that number.
 */
export async function analysisOf(subject: Subject, options: AnalysisOptions, analyse = analyseHere): Promise<Analysis> {
  const paths: string[] = [];
  const numbered = (path: string): string => {
    if (!paths.includes(path)) paths.push(path);
    return `${paths.indexOf(path)}:${basename(path)}`;
  };
  const unplaced = <Item extends { readonly file?: string | undefined }>(items: readonly Item[]): Item[] =>
    items.map((item) => ({ ...item, file: item.file && numbered(item.file) }));

  const { files, tokenizer } = subject.model;
  const key = stringifyJson({
    ...subject,
    model: {
      ...files,
      path: numbered(files.path),
      folders: files.folders.map((folder) => ({ ...folder, path: numbered(folder.path) })),
      templates: unplaced(files.templates),
      oddities: unplaced(files.oddities),
      tokenizer: tokenizer?.key ?? files.tokenizer,
    },
    server: serverOf(subject.model),
    cases: unplaced(subject.cases),
    options: { ...options, sessions: unplaced(options.sessions ?? []) },
  });

  const json = await cached("analysis", [key], async () =>
    stringifyJson(withPlaces(await analyse(subject, options), (file) => storedPath(file, paths))),
  );
  return withPlaces(parseJson(json) as unknown as Analysis, (file) =>
    file.replace(/^<(\d+)>/, (_, number: string) => paths[Number(number)] ?? ""),
  );
}

/** The checks are loaded only when the cache has no answer. */
export async function analyseHere(subject: Subject, options: AnalysisOptions): Promise<Analysis> {
  return (await import("../../checks/offline.ts")).analyse(subject, options);
}

/** `<N>` stands for the Nth path. A file in the model's folder need not be among them itself. */
function storedPath(file: string, paths: readonly string[]): string {
  const start = paths.includes(file) ? file : paths.find((path) => file.startsWith(path + sep));
  return start === undefined ? file : `<${paths.indexOf(start)}>${file.slice(start.length)}`;
}

function withPlaces(analysis: Analysis, convert: (file: string) => string): Analysis {
  const findings = analysis.findings.map((finding) =>
    finding.place ? { ...finding, place: { ...finding.place, file: convert(finding.place.file) } } : finding,
  );
  return { ...analysis, findings };
}
