import type { Repair } from "../repair.ts";
import { contains } from "../../explore/decisions.ts";
import type { Range } from "../../jinja/syntax/ast.ts";
import type { SourceIndex } from "../../probe/source.ts";
import { keyOf, replacing, type Edit } from "../edits.ts";
import { mediaSamples } from "../samples.ts";

export const partTest: Repair = {
  id: "part-test",
  purpose: "agent",
  summary: "A loop over parts asks each part for its type, not the list",
  rules: ["field-lost"],
  takes: ({ about }, source) => about?.field === "media" && corrections(source).length > 0,
  shownBy: (trial) => mediaSamples(trial, "user"),
  propose: ({ draft }) => corrections(draft.source).map((edit) => draft.editing(edit)),
};

function corrections({ nodes, text }: SourceIndex): Edit[] {
  const code = ({ start, end }: Range): string => text.slice(start, end);
  const owners = nodes.flatMap((node) => ("object" in node && keyOf(node) === "type" ? [node.object] : []));
  return nodes
    .filter((node) => node.type === "For")
    .flatMap((loop) =>
      owners
        .filter((owner) => contains(loop, owner) && code(owner) === code(loop.iterable))
        .map((owner) => replacing(owner, code(loop.target))),
    );
}
