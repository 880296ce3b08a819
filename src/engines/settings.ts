/** Renderers run the model's own template on another Jinja engine. */
export type RendererType = "huggingface-jinja" | "transformers" | "jinja2" | "minijinja";
export type ServerType = "llama-server" | "vllm" | "sglang" | "ollama";

interface CommonSettings {
  /** What reports and `record --engine` call it; the type, unless the config gives a name. */
  readonly name: string;
  readonly timeoutSeconds?: number | undefined;
}

export interface RendererSettings extends CommonSettings {
  readonly type: RendererType;
  /** The interpreter for a Python engine. Without it: `CHATGATE_PYTHON`, then `python3`. */
  readonly python?: string | undefined;
}

export interface ServerSettings extends CommonSettings {
  readonly type: ServerType;
  readonly url: string;
  /** The name that the server knows the model by. */
  readonly model?: string | undefined;
  /** The environment variable that holds the API key. */
  readonly keyVariable?: string | undefined;
}

export interface ModuleSettings extends CommonSettings {
  readonly type: "module";
  /** Absolute path of a JavaScript module whose default export turns a request into ids. */
  readonly path: string;
}

export interface CommandSettings extends CommonSettings {
  readonly type: "command";
  /** The program and its arguments; no shell is involved. */
  readonly command: readonly string[];
  readonly directory: string;
}

export type EngineSettings = RendererSettings | ServerSettings | ModuleSettings | CommandSettings;
