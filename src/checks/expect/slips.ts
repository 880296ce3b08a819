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
  const renderer = new Renderer(model, variables);
  const onModel = ({ kind, request }: Case): string[] =>
    kind === "user" && renderer.sources.size > 0 ? slipsOnModel(request, renderer, variables) : [];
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
  const switches = Object.entries(renderer.sources.size > 0 ? variables : {})
    .flatMap(([name, value]) => textForSwitch(name, value, SAMPLES.dialogue, renderer) ?? [])
    .map((slip) =>
      findingOf(caseMisread, {
        where: "variables",
        message: `the config is misread: ${slip}`,
        repair: "Correct `variables:`, then run `chatgate record --reason TEXT`.",
      }),
    );
  return [...misread, ...unread, ...switches];
}
