import { ChatgateError } from "../chat/errors.ts";
import { quote } from "../jinja/visible.ts";
import type { LoadedModel, Model } from "../model/loaded-model.ts";
import { openModel, type SourceOptions } from "../model/open.ts";
import { NO_SERVER, SERVER_CHOICES, type ServerChoice, type ServerName } from "./names.ts";
import { ServedModel } from "./served-model.ts";
import type { Server } from "./server.ts";
import { DEFAULT_TRANSFORMERS, NEWER_TRANSFORMERS, type TransformersOptions } from "../chat/transformers.ts";

const SERVERS: Record<ServerName, () => Promise<Server>> = {
  "llama-server": async () => (await import("./llama-server/server.ts")).LLAMA_SERVER,
  vllm: async () => (await import("./vllm/vllm.ts")).VLLM,
  sglang: async () => (await import("./sglang/sglang.ts")).SGLANG,
};

export interface ServerOptions extends TransformersOptions {
  /** How a request becomes a prompt. Behind a server, a request is an HTTP body. The default is `transformers`. */
  readonly server?: ServerChoice | undefined;
  /** The same as `server`, under the name of the flag. */
  readonly as?: ServerChoice | undefined;
}

export interface LoadOptions extends SourceOptions, ServerOptions {}

/** `source` is a model folder, a template file, a `tokenizer_config.json`, a GGUF or `hf:owner/name[@revision]`. */
export async function loadModel(source: string, options: LoadOptions = {}): Promise<Model> {
  const { directory, template, tokenizer, transformers } = options;
  const choice = chosenServer(options);
  return behind(await openModel(source, { directory, template, tokenizer, transformers, whole: true }), choice);
}

/** @internal */
export function chosenServer({ server, as = server }: ServerOptions): ServerChoice | undefined {
  if (server !== undefined && as !== server)
    throw new ChatgateError('"server" and "as" name different servers; give one');
  if (as === undefined || SERVER_CHOICES.includes(as)) return as;
  throw new ChatgateError(`there is no server ${quote(String(as))}; choose one of ${SERVER_CHOICES.join(", ")}`);
}

/**
 * Throws a `ChatgateError` where that server would not use the model's template.
 * @internal
 */
export async function behind(model: LoadedModel, choice: ServerChoice = NO_SERVER): Promise<LoadedModel> {
  if (choice === "vllm" && model.files.transformers === NEWER_TRANSFORMERS) {
    throw new ChatgateError(
      `vllm does not run with transformers ${NEWER_TRANSFORMERS}; choose ${DEFAULT_TRANSFORMERS} for this model`,
    );
  }
  return choice === NO_SERVER ? model.unserved : new ServedModel(model, await serverNamed(choice));
}

/** @internal */
export function serverNamed(name: ServerName): Promise<Server> {
  return SERVERS[name]();
}
