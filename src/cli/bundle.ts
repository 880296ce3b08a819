import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { setFlagsFromString } from "node:v8";
import { Script } from "node:vm";

/** A script whose value is a `Main`. */
export const BUNDLE = "bundle.js";
const BYTECODE = "bundle.bytecode";

type Main = (require: NodeJS.Require, meta: ImportMeta) => void;

function scriptIn(folder: string, cachedData?: Buffer): Script {
  const filename = join(folder, BUNDLE);
  return new Script(readFileSync(filename, "utf8"), { filename, cachedData });
}

/** V8 takes bytecode only from its own version, with the same flags. Otherwise it compiles the text. */
export function loadBundle(folder: string): Main {
  return scriptIn(folder, readFileSync(join(folder, BYTECODE))).runInThisContext() as Main;
}

export function compileBundle(folder: string): void {
  // By default a function is compiled at its first call, and so would be left out.
  setFlagsFromString("--no-lazy");
  const script = scriptIn(folder);
  setFlagsFromString("--lazy");
  writeFileSync(join(folder, BYTECODE), script.createCachedData());
}
