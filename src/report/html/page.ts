import { createHash } from "node:crypto";
import { readFileSync } from "node:fs";
import { createRequire } from "node:module";
import { commandOf, titleOf, type AnyReport } from "../any-report.ts";
import { diffView } from "./diff.ts";
import { fleetView } from "./fleet.ts";
import { liveView } from "./live.ts";
import { Markup, markup, type Content } from "./markup.ts";

/** One page that loads nothing. Its policy lets only our own style and script run, should an escape ever be missed. */
export function formatHtml(report: AnyReport): string {
  const [style, script] = [asset("report.css"), asset("report.js")];
  const policy = `default-src 'none'; base-uri 'none'; form-action 'none'; style-src ${hashOf(style)}; script-src ${hashOf(script)}`;
  const [command, title] = [commandOf(report), titleOf(report)];
  return markup`<!doctype html>
<html lang="en">
<head>
<meta charset="utf-8">
<meta http-equiv="Content-Security-Policy" content="${policy}">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>${command}: ${title}</title>
<style>${style}</style>
</head>
<body>
<header><p class="muted">${command}</p><h1 class="${report.ok ? "pass" : "fail"}">${title}</h1></header>
<main>
<noscript><p>Scripts are off, so most prompts and sources stay empty. Save the page and open the file.</p></noscript>
${contentOf(report)}
<div id="inspector" role="status"></div>
</main>
<script>${script}</script>
</body>
</html>
`.source;
}

function contentOf(report: AnyReport): Content {
  if (report.command === "diff") return diffView(report);
  return report.command === "live" ? liveView(report) : fleetView(report);
}

/** A browser hashes the text after its line endings are normalised. */
function asset(name: string): Markup {
  const text = readFileSync(createRequire(import.meta.url).resolve(`#assets/${name}`), "utf8");
  return new Markup(text.replaceAll("\r\n", "\n"));
}

function hashOf({ source }: Markup): string {
  return `'sha256-${createHash("sha256").update(source).digest("base64")}'`;
}
