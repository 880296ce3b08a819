import { execFileSync } from "node:child_process";
import { join } from "node:path";
import { corpusPath } from "./corpus.js";
import { references } from "./references.js";
import { scratchFolder } from "./scratch.js";
import { freePort, startServer } from "./servers.js";

/**
 * Writes a GGUF with no real weights and gives its path. `template` is text. `tokenizer` is a folder with a
 * byte-level BPE vocabulary and `pre` llama.cpp's name for its pre-tokenizer, such as `qwen2` or `llama-bpe`;
 * without one, the vocabulary is 256 bytes, `ab`, `<s>`, `</s>`, `<|im_start|>` and `<|im_end|>`.
 */
export function tinyGguf({ template, tokenizer, pre, addBos } = {}) {
  const folder = scratchFolder(template === undefined ? {} : { "template.jinja": template });
  const file = join(folder, "tiny.gguf");
  const args = [corpusPath("tiny_gguf.py"), file, "--zeros"];
  if (template !== undefined) args.push("--template", join(folder, "template.jinja"));
  if (tokenizer !== undefined) args.push("--hf", tokenizer);
  if (pre !== undefined) args.push("--pre", pre);
  if (addBos !== undefined) args.push("--add-bos", String(addBos));
  execFileSync(references.python, args);
  return file;
}

/**
 * Starts a real llama-server on loopback and gives `{ url, gguf, stop }`. It takes the options of `tinyGguf`, or
 * a ready `gguf`. Rejects with the server's log if it refuses the template. Needs "corpus", "python" and "llamaServer".
 */
export async function startLlamaServer({ gguf, apiKey, prefillAssistant = false, flags = [], ...model } = {}) {
  const file = gguf ?? tinyGguf(model);
  const port = await freePort();
  const url = `http://127.0.0.1:${port}`;
  const args = ["-m", file, "--host", "127.0.0.1", "--port", String(port), "--offline", "--no-ui", "--no-warmup"];
  args.push("-fit", "off", "-c", "4096", "-np", "1", "-t", "1", ...flags);
  if (!prefillAssistant) args.push("--no-prefill-assistant");
  if (apiKey !== undefined) args.push("--api-key", apiKey);
  const stop = await startServer(references.llamaServer, args, { readyUrl: `${url}/health` });
  return { url, gguf: file, stop };
}
