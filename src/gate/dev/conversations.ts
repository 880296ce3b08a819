// The conversation beside the editor: listed, pasted, or saved as a case.
import { ChatgateError } from "../../chat/errors.ts";
import { parseJson, readJson, stringifyJson } from "../../chat/json.ts";
import type { ChatRequest } from "../../chat/request.ts";
import { isMessage } from "../../conversation/shapes/envelopes.ts";
import { readShape } from "../../conversation/shapes/shapes.ts";
import { fileError, shownPath } from "../../fleet/files.ts";
import { folded, nameProblem } from "../../fleet/names.ts";
import { slipsInMessages, slipsInYaml } from "../../fleet/requests/slips.ts";
import { parseYaml, yamlValue } from "../../fleet/yaml.ts";
import { isJsonArray, isJsonObject, type Json } from "../../jinja/json.ts";
import { quote, visibleJson } from "../../jinja/visible.ts";
import { serverOf } from "../../servers/served-model.ts";
import type { ListedCase } from "./protocol.ts";
import type { Workbench } from "./workbench.ts";
import { mkdir, writeFile } from "node:fs/promises";
import { join, resolve } from "node:path";

const jsonOf = (request: ChatRequest): string => visibleJson(stringifyJson(request, 2));

export function listedCases({ subject }: Workbench): ListedCase[] {
  return subject.cases
    .filter(({ kind }) => kind !== "generated")
    .map(({ name, kind, request }) => ({ name, isOwn: kind === "user", conversation: jsonOf(request) }));
}

function valuesIn(pasted: string): { values: Json[]; slips: string[] } {
  const text = pasted.trim();
  if (!/^[[{]/.test(text)) {
    const documents = parseYaml(pasted);
    return { values: documents.map(yamlValue), slips: documents.flatMap((each) => slipsInYaml(each, pasted)) };
  }
  const lines = text.split("\n").filter((line) => line.trim() !== "");
  return { values: (typeof readJson(lines[0] ?? "") === "object" ? lines : [text]).map(parseJson), slips: [] };
}

/** The first conversation in JSON, JSON Lines or YAML of any shape. The remark says how it was read. */
export function readConversation(
  { subject: { model }, path }: Workbench,
  pasted: string,
): { request: ChatRequest; remark?: string } {
  const { values, slips } = valuesIn(pasted);
  const [row, ...others] = values.flatMap((value) => (isJsonArray(value) && !value.some(isMessage) ? value : [value]));
  if (row === undefined) throw new ChatgateError("there is no conversation; choose a case, or paste one");
  // The cases in the list are requests, whatever shape the user's logs have.
  const isRequest = isJsonObject(row) && "messages" in row;
  const reading = { served: serverOf(model) !== undefined, path: isRequest ? undefined : path };
  const { shape, requests } = readShape(row, reading);
  const request = model.deployed(model.checked(requests[0] ?? null));
  const remark = [
    shape !== "openai" && `Read in the ${shape} shape.`,
    others.length + requests.length > 1 && "It holds several conversations; this is the first.",
    ...[...slips, ...slipsInMessages(requests[0] ?? {})].map((slip) => `It may be misread: ${slip}.`),
  ].filter(Boolean);
  return { request, ...(remark.length > 0 && { remark: remark.join(" ") }) };
}

/** Gives the new file's path. It replaces no file and no case. */
export async function saveCase(bench: Workbench, name: string, pasted: string): Promise<string> {
  const { subject, fleet, member } = bench;
  const taken = [...subject.cases, ...(fleet?.userCases ?? [])].some((each) => folded(each.name) === folded(name));
  const problem = taken ? `there is already a case ${quote(name)}; choose another name` : nameProblem(name);
  if (problem !== undefined) throw new ChatgateError(problem);
  const { request } = readConversation(bench, pasted);
  const folder = join(fleet?.config.folder ?? resolve("chatgate"), "cases", member?.settings.name ?? "");
  const file = join(folder, `${name}.json`);
  try {
    await mkdir(folder, { recursive: true });
    await writeFile(file, `${jsonOf(request)}\n`, { flag: "wx" });
  } catch (error) {
    throw fileError("write", shownPath(file), error);
  }
  return file;
}
