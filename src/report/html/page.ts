import { commandOf, titleOf, type AnyReport } from "../any-report.ts";
import { diffView } from "./diff.ts";
import { fleetView } from "./fleet.ts";
import { liveView } from "./live.ts";
import { markup, Markup, type Content } from "./markup.ts";
import { createHash } from "node:crypto";
import { readFileSync } from "node:fs";
import { createRequire } from "node:module";

export function formatHtml(report: AnyReport): string {
  return htmlPage({ command: commandOf(report), title: titleOf(report), ok: report.ok }, contentOf(report));
}

/** One page that loads nothing. Its policy lets only our own style and script run, should an escape ever be missed. */
export function htmlPage(
  { command, title, ok }: { command: string; title: string; ok: boolean },
  content: Content,
): string {
  const [style, script] = [asset("report.css"), asset("report.js")];
  const policy = `default-src 'none'; base-uri 'none'; form-action 'none'; style-src ${hashOf(style)}; script-src ${hashOf(script)}`;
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
<header><p class="muted">${command}</p><h1 class="${ok ? "pass" : "fail"}">${title}</h1></header>
<main>
<noscript><p>Scripts are off, so most prompts and sources stay empty. Save the page and open the file.</p></noscript>
${content}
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
