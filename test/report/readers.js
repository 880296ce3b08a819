// Reads each format back with a real parser.
import { createRequire } from "node:module";
import Ajv from "ajv";
import { micromark } from "micromark";
import { gfm, gfmHtml } from "micromark-extension-gfm";
import { SaxesParser } from "saxes";

const require = createRequire(import.meta.url);
const validate = new Ajv({ schemaId: "auto" })
  .addMetaSchema(require("ajv/lib/refs/json-schema-draft-04.json"))
  .compile(require("@microsoft/jest-sarif/lib/schemas/sarif-2.1.0-rtm.5.json"));

/** Throws unless it is valid against the 2.1.0 schema. */
export function readSarif(text) {
  const log = JSON.parse(text);
  if (!validate(log)) throw new Error(JSON.stringify(validate.errors, null, 2));
  return log.runs[0];
}

/** Every element in order. Throws unless it is well formed. */
export function readXml(text) {
  const elements = [];
  const parser = new SaxesParser();
  parser.on("opentag", ({ name, attributes }) => elements.push({ tag: name, ...attributes }));
  parser.write(text).close();
  return elements;
}

export function markdownAsHtml(text) {
  return micromark(text, { allowDangerousHtml: true, extensions: [gfm()], htmlExtensions: [gfmHtml()] });
}

/** The lines that GitHub's runner would take for commands. */
export function readCommands(log) {
  return log.split(/\r\n|\r|\n/).flatMap((line) => {
    const [, name, properties = "", message] = /^\s*::([\w-]+)(?: (.*?))?::(.*)$/.exec(line) ?? [];
    if (name === undefined) return [];
    const pairs = properties.split(",").map((pair) => pair.split(/=(.*)/).map(decodeURIComponent));
    return [{ name, ...Object.fromEntries(pairs), message: decodeURIComponent(message) }];
  });
}
