// Builds the library with tsc and bundles the command, which starts about 100 ms sooner that way.
import { spawnSync } from "node:child_process";
import { chmodSync, rmSync } from "node:fs";
import { build } from "esbuild";

if (process.argv.includes("--clean")) rmSync("dist", { recursive: true, force: true });

const compiled = spawnSync(process.execPath, ["node_modules/typescript/bin/tsc"], { stdio: "inherit" });
process.exitCode = compiled.status ?? 1;

await build({
  entryPoints: { chatgate: "src/cli/main.ts" },
  outdir: "dist/bin",
  bundle: true,
  splitting: true,
  platform: "node",
  target: "node20",
  format: "esm",
  mainFields: ["module", "main"],
  external: ["tokenizers", "@huggingface/*"],
  // Bundled CommonJS packages still use require and __filename.
  define: { __filename: "import.meta.filename" },
  banner: {
    js: 'import { createRequire as bundleRequire } from "node:module";\nconst require = bundleRequire(import.meta.url);',
  },
  logLevel: "warning",
});
chmodSync("dist/bin/chatgate.js", 0o755);
