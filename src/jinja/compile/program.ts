import type { Body, Node } from "../syntax/ast.ts";
import type { Mode } from "./context.ts";
import { Frame, type Render } from "./frame.ts";
import { Scope } from "./scope.ts";
import { compileBody } from "./statements.ts";

/** Holds nothing of a render, so it can run any number of them. */
export type Program = (render: Render) => void;

export function compileProgram(body: Body, mode: Mode, firstBranches: ReadonlyMap<Node, number>): Program {
  const scope = new Scope().analyse(body);
  const place = { conditional: false, loops: 0, inDefault: false, folded: false };
  const context = { mode, scope, ...place, firstBranches, blockNames: new Set<string>(), compileBody };
  const run = compileBody(body, context);
  return (render) => {
    const frame = new Frame(render, undefined, scope.layout.size, render.output);
    scope.enter(frame);
    run(frame);
  };
}
