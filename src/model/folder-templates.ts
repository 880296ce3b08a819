import { ChatgateError } from "../chat/errors.ts";
import { isJsonArray, isJsonObject, type Json } from "../jinja/json.ts";
import { NAMED_TEMPLATES, TEMPLATE_FILE, TOKENIZER_CONFIG } from "./pinned-files.ts";
import type { ModelFolder } from "./model-folder.ts";
import type { TemplateCopy } from "./model.ts";
import { labelled, templateCopy } from "./template-copy.ts";
import { readsTokensMap, TOKENS_MAP } from "./tokenizer/settings.ts";

interface Stored {
  /** Within the folder. */
  readonly file: string;
  readonly name: string;
  readonly text: string;
  readonly embedded: boolean;
}

/** Every copy of a template in the folder, those that AutoTokenizer loads first. */
export function folderTemplates(folder: ModelFolder): TemplateCopy[] {
  const inFiles = templateFiles(folder);
  const inConfig = embeddedTemplates(folder, TOKENIZER_CONFIG);
  const inMap = embeddedTemplates(folder, TOKENS_MAP);
  const mapDecides = readsTokensMap(folder) && folder.json(TOKENS_MAP)["chat_template"] !== undefined;
  const preferred = inFiles.length > 0 ? inFiles : inConfig;
  const loaded = [...new Map((mapDecides ? inMap : preferred).map((stored) => [stored.name, stored])).values()];
  const shadowed = [...inFiles, ...inConfig, ...inMap].filter((stored) => !loaded.includes(stored));
  const processor = ["processor_config.json", "chat_template.json"].flatMap((file) => embeddedTemplates(folder, file));

  const copies = (role: TemplateCopy["role"], list: readonly Stored[]): TemplateCopy[] =>
    list.map((stored) =>
      templateCopy({ ...stored, role, label: labelled(role, stored), file: folder.file(stored.file) }),
    );
  return [...copies("loaded", loaded), ...copies("shadowed", shadowed), ...copies("processor", processor)];
}

/** Where two have one name, the later wins. */
function templateFiles(folder: ModelFolder): Stored[] {
  // To transformers, `file.jinja` is another spelling of the default template.
  const defaults = ["chat_template.jinja", `${NAMED_TEMPLATES}/file.jinja`].filter((file) => folder.has(file));
  const named = folder.names.filter(
    (file) => file.startsWith(`${NAMED_TEMPLATES}/`) && TEMPLATE_FILE.test(file) && !defaults.includes(file),
  );
  return [...defaults, ...named].map((file) => ({
    file,
    name: defaults.includes(file) ? "default" : file.slice(`${NAMED_TEMPLATES}/`.length, -".jinja".length),
    text: folder.text(file),
    embedded: false,
  }));
}

function embeddedTemplates(folder: ModelFolder, file: string): Stored[] {
  const entries = namedValues(folder.json(file)["chat_template"]);
  const byName = new Map<string, Stored>();
  for (const [name, text] of entries) {
    if (typeof name !== "string" || typeof text !== "string") {
      throw new ChatgateError(
        `"chat_template" in ${folder.file(file)} must be a string or a list of {name, template}.`,
      );
    }
    byName.set(name, { file, name, text, embedded: true });
  }
  return [...byName.values()];
}

function namedValues(value: Json | undefined): (Json | undefined)[][] {
  if (value == null) return [];
  if (isJsonArray(value)) return value.map((item) => (isJsonObject(item) ? [item["name"], item["template"]] : []));
  return isJsonObject(value) ? Object.entries(value) : [["default", value]];
}
