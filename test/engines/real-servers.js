// vLLM and Ollama, for when CHATGATE_TEST_VLLM or CHATGATE_TEST_OLLAMA holds the program's path.
import { execFileSync } from "node:child_process";
import { join } from "node:path";
import { scratchFolder } from "../support/scratch.js";
import { freePort, startServer } from "../support/servers.js";
import { modelFolder, TEMPLATE } from "./model.js";

const GO_TEMPLATE = `{{ range .Messages }}<|im_start|>{{ .Role }}
{{ .Content }}{{ range .ToolCalls }}{{ .Function.Name }}{{ .Function.Arguments }}{{ end }}<|im_end|>
{{ end }}<|im_start|>assistant
`;

export async function startVllm(program, flags = []) {
  const config = { model_type: "llama", architectures: ["LlamaForCausalLM"], max_position_embeddings: 4096 };
  const folder = modelFolder(TEMPLATE, { "config.json": JSON.stringify(config) });
  const port = String(await freePort());
  const url = `http://127.0.0.1:${port}`;
  const env = { HOME: scratchFolder(), HF_HUB_OFFLINE: "1", VLLM_NO_USAGE_STATS: "1" };
  const tools = ["--enable-auto-tool-choice", "--tool-call-parser", "hermes"];
  const args = ["launch", "render", folder, "--host", "127.0.0.1", "--port", port, ...tools, ...flags];
  const stop = await startServer(program, args, {
    readyUrl: `${url}/version`,
    env: { ...env, VLLM_TARGET_DEVICE: "cpu", VLLM_HOST_IP: "127.0.0.1" },
  });
  return { url, stop };
}

export async function startOllama(program, gguf) {
  const home = scratchFolder({ Modelfile: `FROM ${gguf}\nTEMPLATE """${GO_TEMPLATE}"""\n` });
  const url = `http://127.0.0.1:${await freePort()}`;
  const env = { HOME: home, OLLAMA_HOST: url, OLLAMA_NO_CLOUD: "1" };
  const stop = await startServer(program, ["serve"], { readyUrl: url, env });
  const options = { env: { ...process.env, ...env }, stdio: "pipe" };
  execFileSync(program, ["create", "tiny", "--file", join(home, "Modelfile")], options);
  return { url, stop };
}
