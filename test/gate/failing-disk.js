// Preloaded into the command. At the STEP-th change to the working folder, the process dies or the disk is full.
import fs from "node:fs";
import { syncBuiltinESMExports } from "node:module";
import { resolve } from "node:path";

let steps = 0;

function interrupt(path) {
  const file = resolve(String(path));
  // Goldens are all written alike, so one stands for the rest.
  const skipped = file.endsWith(".lock") || (/\.(?:prompt\.txt|case\.json)$/.test(file) && !file.includes("plain."));
  if (!file.startsWith(process.cwd()) || skipped || ++steps !== Number(process.env.STEP)) return undefined;
  fs.writeSync(2, "interrupted\n");
  if (process.env.FAILURE === "kill") process.kill(process.pid, "SIGKILL");
  return Object.assign(new Error("no space left on device"), { code: "ENOSPC" });
}

for (const name of ["writeFile", "rename", "rm", "mkdir"]) {
  const real = fs.promises[name];
  fs.promises[name] = (path, ...rest) => {
    const error = interrupt(path);
    return error ? Promise.reject(error) : real(path, ...rest);
  };
}
// What write-file-atomic calls.
for (const name of ["open", "rename"]) {
  const real = fs[name];
  fs[name] = (path, ...rest) => {
    const error = interrupt(path);
    return error ? rest.at(-1)(error) : real(path, ...rest);
  };
}
syncBuiltinESMExports();
