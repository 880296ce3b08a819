import { PYTHON_LIBRARY } from "../filters/registry.ts";
import type { Body } from "../syntax/ast.ts";
import { compileBody } from "./bodies.ts";
import type { FirstBranches, Mode } from "./context.ts";
import { Frame, type Render } from "./frame.ts";
import { Scope } from "./scope.ts";
import { runSteps } from "./steps.ts";

/** Holds nothing of a render, so it can run any number of them. */
export type Program = (render: Render) => void;

export function compileProgram(
  body: Body,
  mode: Mode,
  firstBranches: FirstBranches,
  library = PYTHON_LIBRARY,
): Program {
  const scope = new Scope().analyse(body);
  const place = { conditional: false, loops: 0, inDefault: false, folded: false };
  const context = { mode, scope, ...place, firstBranches, library, blockNames: new Set<string>(), compileBody };
  const steps = compileBody(body, context);
  return (render) => {
    const frame = new Frame(render, undefined, scope.layout.size, render.output);
    scope.enter(frame);
    runSteps(steps, frame);
  };
}
