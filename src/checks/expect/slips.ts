import type { Case } from "../../conversation/case.ts";
import type { Finding } from "../finding.ts";
import { findingOf } from "../rule.ts";
import { caseMisread } from "./rules/case-misread.ts";
import { quote } from "../../jinja/visible.ts";
import { basename } from "node:path";

export function checkSlips(cases: readonly Case[], unreadFolders: readonly string[]): Finding[] {
  const misread = cases.flatMap(({ name, file, slips = [] }) =>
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
  return [...misread, ...unread];
}
