import type { Example } from "../checks/example.ts";
import { stringifyJson } from "../chat/json.ts";
import { indented } from "./text/style.ts";
import { visible } from "../jinja/visible.ts";
import { stringify } from "yaml";

/** A rule's example as the files that make it, each with a title. */
function exampleFiles({
  template,
  files = {},
  config,
  recorded,
  accepted,
  audit,
}: Example): { title: string; text: string }[] {
  const others = Object.entries(files).map(([name, content]) => {
    if (content === null) return { title: `${name} is deleted`, text: "" };
    return typeof content === "string"
      ? { title: name, text: content }
      : { title: `in ${name}`, text: stringifyJson(content) };
  });
  const earlier = recorded ? exampleFiles(recorded) : [];
  const shown = [
    ...earlier.map(({ title, text }) => ({ title: `${title}, at the last record`, text })),
    ...(template === undefined ? [] : [{ title: "model/chat_template.jinja", text: template }]),
    ...others,
    ...(config ? [{ title: "in the model's entry of chatgate.yaml", text: stringify(config) }] : []),
    ...(audit ? [{ title: "the audit", text: stringify(audit) }] : []),
    ...(accepted ? [{ title: `recorded with --engine ${accepted}`, text: "" }] : []),
  ];
  return shown.length > 0 ? shown : [{ title: "the same model without that", text: "" }];
}

/** Plain lines, each file's indented under its title. */
export function exampleLines(example: Example): string[] {
  return exampleFiles(example).flatMap(({ title, text }) =>
    text === "" ? [title] : [`${title}:`, ...indented(visible(text).trimEnd().split("\n"))],
  );
}
