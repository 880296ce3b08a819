// The page of `chatgate dev`. It runs in the browser, from the bundle that scripts/build.js makes of it.
import { call } from "./calls.ts";
import { show, showFailure } from "./dom.ts";
import { Editor } from "./editor.ts";
import { fileBar } from "./file.ts";
import { linkPanes, pointAtLine } from "./links.ts";
import { promptPane } from "./prompt.ts";
import { resultsPane } from "./results.ts";

async function start(): Promise<void> {
  const opening = await call("open", {});
  document.title = `${opening.file} · chatgate dev`;
  show("file", opening.file);
  show("remarks", [`the ${opening.label} template`, ...opening.remarks].join(" · "));
  const edited = (): void => {
    for (const follow of [refreshPrompt, showState, recheck]) follow();
  };
  const editor = new Editor(opening.text, { edited, pointed: pointAtLine });
  const recheck = resultsPane(editor, opening.original);
  const refreshPrompt = promptPane(editor, opening, recheck);
  const showState = fileBar(editor, opening);
  linkPanes(editor);
  edited();
}

start().catch(showFailure("file-failure"));
