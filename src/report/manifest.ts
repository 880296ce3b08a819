import type { Manifest } from "../fleet/manifest.ts";
import { isJsonObject, orderedKeys, type JsonObject } from "../jinja/json.ts";
import { jsonText } from "./json.ts";

/** YAML whose values are spelt as in JSON, so that `1.0` stays a float and a model's text stays quoted. */
export function manifestYaml(manifest: Manifest): string {
  return mappingYaml(manifest as JsonObject, "");
}

function mappingYaml(mapping: JsonObject, indent: string): string {
  const entries = orderedKeys(mapping).map((key) => {
    const value = mapping[key];
    if (value === undefined) return "";
    const plain = /^(?!(y|n|yes|no|on|off|true|false|null)$)[a-z][\w.-]*$/i.test(key);
    const start = `${indent}${plain ? key : jsonText(key).trimEnd()}:`;
    const nested = isJsonObject(value) ? mappingYaml(value, `${indent}  `) : "";
    return nested ? `${start}\n${nested}` : `${start} ${jsonText(value)}`;
  });
  return entries.join("");
}
