// Builds the library with tsc, and the command as one bundle with its bytecode; see src/cli/launch.ts.
import { spawnSync } from "node:child_process";
import { chmodSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { build } from "esbuild";

const BIN = "dist/bin";

rmSync(process.argv.includes("--clean") ? "dist" : BIN, { recursive: true, force: true });

const compiled = spawnSync(process.execPath, ["node_modules/typescript/bin/tsc"], { stdio: "inherit" });
process.exitCode = compiled.status ?? 1;

const { BUNDLE, compileBundle } = await import("../dist/cli/bundle.js");
const forNode = { bundle: true, platform: "node", target: "node20", logLevel: "warning" };

await build({ ...forNode, entryPoints: ["src/cli/launch.ts"], outfile: `${BIN}/chatgate.js`, format: "esm" });
chmodSync(`${BIN}/chatgate.js`, 0o755);

await build({
  ...forNode,
  entryPoints: ["src/cli/main.ts"],
  outfile: `${BIN}/${BUNDLE}`,
  format: "cjs",
  mainFields: ["module", "main"],
  // Less text to read at each start. Names stay, for stack traces.
  minifyWhitespace: true,
  lineLimit: 200,
  external: ["tokenizers", "@huggingface/*", "undici"],
  // A module behind import() still runs only when it is asked for.
  supported: { "dynamic-import": false },
  define: { "import.meta": "importMeta", __filename: "importMeta.filename" },
  banner: { js: "(function (require, importMeta) {" },
  footer: { js: "})" },
});
compileBundle(BIN);

// The page of `chatgate dev`, with CodeMirror. `npm run typecheck` checks it, against the browser's types.
const page = await build({
  entryPoints: ["src/report/dev/page.ts"],
  outfile: "dist/dev/page.js",
  bundle: true,
  format: "esm",
  minify: true,
  metafile: true,
  logLevel: "warning",
});
const packages = Object.keys(page.metafile.inputs).flatMap(
  (file) => /^node_modules\/(?:@[^/]+\/)?[^/]+/.exec(file) ?? [],
);
const licences = [...new Set(packages)].map((folder) => `${folder}\n\n${readFileSync(`${folder}/LICENSE`, "utf8")}`);
writeFileSync("dist/dev/LICENSES.txt", licences.join("\n"));
