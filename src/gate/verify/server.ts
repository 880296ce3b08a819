import { ChatgateError } from "../../chat/errors.ts";
import { readServer, type RunningServer } from "../../engines/servers/llama-server.ts";
import type { Manifest } from "../../fleet/manifest.ts";
import type { JsonObject } from "../../jinja/json.ts";
import { bareFiles } from "../../model/bare.ts";
import { sha256 } from "../../model/hash.ts";
import { LoadedModel } from "../../model/loaded-model.ts";
import { templateCopy } from "../../model/template-copy.ts";
import { examineAddedEnds } from "./added-ends.ts";
import { compared, joined, type Examined } from "./comparison.ts";
import type { VerifyOptions } from "./options.ts";
import { examineRendering } from "./rendering.ts";
import { storedForms } from "./stored-forms.ts";

const SERVER_TEMPLATES = ["default", "tool_use"];

export async function examineServer(release: Manifest, url: string, options: VerifyOptions): Promise<Examined> {
  if (options.template !== undefined || options.tokenizer !== undefined) {
    throw new ChatgateError("a server is asked for its own template; leave out --template and --tokenizer");
  }
  const { model, keyVariable } = options;
  const { templates } = release;
  const server = await readServer({ name: "llama-server", url, model, keyVariable });
  const stored = Object.entries(server.templates).map(([name, served]) => {
    const forms = storedForms(served).map(({ text, guarded }) => ({ name, guarded, pin: sha256(text) }));
    return forms.find(({ pin }) => pin === templates[name]) ?? { ...forms[0], name };
  });
  const all = compared("template", templates, Object.fromEntries(stored.map(({ name, pin }) => [name, pin])));
  const unused = all.filter(({ name }) => !SERVER_TEMPLATES.includes(name));
  const comparisons = all.filter((each) => !unused.includes(each));
  const unchecked = [
    ...unused.map(({ name }) => `the ${name} template, which llama-server never uses`),
    ...stored
      .filter(({ guarded }) => guarded)
      .map(({ name }) => `one check on assistant messages in the ${name} template, which llama-server switches off`),
    "the tokenizer and weights, which a server does not show; verify its GGUF too",
  ];
  // How it runs some other template says nothing about the release.
  if (comparisons.some(({ expected, actual }) => expected !== actual)) return { comparisons, unchecked };
  const served = modelOf(server, release);
  return joined([
    { comparisons, unchecked },
    await examineRendering(server, served, (release.variables ?? {}) as JsonObject),
    examineAddedEnds(release, { model: served, format: "gguf", addsBos: server.addsBos, addsEos: server.addsEos }),
  ]);
}

function modelOf({ templates, specialTokens }: RunningServer, release: Manifest): LoadedModel {
  const file = "llama-server";
  const copies = Object.entries(templates).map(([name, text]) =>
    templateCopy({ label: name, name, role: "loaded", file, embedded: true, text }),
  );
  return new LoadedModel({
    ...bareFiles("", { file }),
    templates: copies,
    specialTokens: { ...release.special_tokens, ...specialTokens },
  });
}
