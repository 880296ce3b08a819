import type { Case } from "../../conversation/case.ts";
import type { Finding } from "../finding.ts";
import { findingOf } from "../rule.ts";
import { caseMisread } from "./rules/case-misread.ts";
import { quote } from "../../jinja/visible.ts";
import { SAMPLES } from "../../conversation/samples.ts";
import { slipsOnModel, textForSwitch } from "../../probe/misread.ts";
import { Renderer } from "../../probe/renderer.ts";
import type { Subject } from "../../probe/subject.ts";
import { basename } from "node:path";

export function checkSlips({ model, cases, variables }: Subject, unreadFolders: readonly string[]): Finding[] {
  // Indexing the templates is wasted on a model to which the user gives nothing.
  const isGiven = Object.keys(variables).length > 0 || cases.some(({ kind }) => kind === "user");
  const renderer = isGiven ? new Renderer(model, variables) : undefined;
  const onModel = ({ kind, request }: Case): string[] =>
    kind === "user" && renderer?.sources.size ? slipsOnModel(request, renderer, variables) : [];
  const all = cases.map((each) => ({ ...each, slips: [...(each.slips ?? []), ...onModel(each)] }));
  const misread = all.flatMap(({ name, file, slips }) =>
    slips.map((slip) =>
      findingOf(caseMisread, {
        where: name,
        message: `the case ${quote(name)} is misread: ${slip}`,
        ...(file !== undefined && { place: { file } }),
      }),
    ),
  );
  const unread = unreadFolders.map((file) =>
    findingOf(caseMisread, {
      where: "cases",
      message: `the cases in chatgate/${basename(file)}/ never run: they are read from chatgate/cases/ alone, in small letters`,
      repair: "Rename the folder, then run `chatgate record --reason TEXT`.",
      place: { file },
    }),
  );
  const switches = Object.entries(variables)
    .flatMap(([name, value]) =>
      renderer?.sources.size ? (textForSwitch(name, value, SAMPLES.dialogue, renderer) ?? []) : [],
    )
    .map((slip) =>
      findingOf(caseMisread, {
        where: "variables",
        message: `the config is misread: ${slip}`,
        repair: "Correct `variables:`, then run `chatgate record --reason TEXT`.",
      }),
    );
  return [...misread, ...unread, ...switches];
}
